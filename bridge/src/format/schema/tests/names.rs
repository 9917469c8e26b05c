//! Pins the name and order of every field, and the name of every variant.

use serde::de::DeserializeOwned;

use crate::format::Frozen;
use crate::format::schema::index::{Form, Index};
use crate::format::schema::op::{Binary, Coordinate, Op, Trait, Unary};
use crate::format::schema::program::{Control, Follower, Kind, Order, Role, Shape, Unit};

/// An index that uses every struct and variant of version 1. JSON names them as CBOR does, and can
/// be read in a diff. The program makes no sense and would not pass the verifier.
const EVERY_NAME: &str = include_str!("every_name.json");

#[test]
fn every_name_is_read_converted_and_written_back_unchanged() {
    let index: Index = serde_json::from_str(EVERY_NAME).unwrap();
    let written = serde_json::to_string(&Index::freeze(&index.thaw())).unwrap();

    let without_spaces: String = EVERY_NAME.split_whitespace().collect();
    assert_eq!(written, without_spaces);
}

#[test]
fn what_version_2_has_added_is_read_converted_and_written_back_unchanged() {
    let stored = r#"{"HeardLength":{"dst":1,"take":2}}"#;
    let op: Op = serde_json::from_str(stored).unwrap();
    assert_eq!(serde_json::to_string(&Op::freeze(&op.thaw())).unwrap(), stored);
}

/// Counts an enum's variants by the list of them that serde puts in its error.
fn variant_count<T: DeserializeOwned>() -> usize {
    let error = serde_json::from_str::<T>("\"?\"").err().unwrap().to_string();
    let (_, expected) = error.split_once("expected").unwrap();
    expected.matches('`').count() / 2
}

/// An older release could not read a new variant, so one needs a new version of the format.
#[test]
fn no_enum_has_gained_a_variant() {
    assert_eq!(variant_count::<Op>(), 79);
    assert_eq!(variant_count::<Unary>(), 9);
    assert_eq!(variant_count::<Binary>(), 7);
    assert_eq!(variant_count::<Trait>(), 5);
    assert_eq!(variant_count::<Coordinate>(), 5);
    assert_eq!(variant_count::<Role>(), 4);
    assert_eq!(variant_count::<Follower>(), 2);
    assert_eq!(variant_count::<Control>(), 8);
    assert_eq!(variant_count::<Kind>(), 13);
    assert_eq!(variant_count::<Unit>(), 5);
    assert_eq!(variant_count::<Shape>(), 6);
    assert_eq!(variant_count::<Order>(), 3);
    assert_eq!(variant_count::<Form>(), 4);
}

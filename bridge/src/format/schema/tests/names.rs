//! Pins the name and order of every field, and the name of every variant.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::format::Frozen;
use crate::format::schema::index::{Form, Index};
use crate::format::schema::op::{Adjustment, Binary, Coordinate, Op, Trait, Unary};
use crate::format::schema::program::{
    Band, Control, Effect, Entry, Follower, Kind, Order, Role, Shape, Sound, Unit,
};

/// An index that uses every struct and variant of version 1. JSON names them as CBOR does, and can
/// be read in a diff. The program makes no sense and would not pass the verifier.
const EVERY_NAME: &str = include_str!("every_name.json");

#[test]
fn every_name_is_read_converted_and_written_back_unchanged() {
    assert_survives::<Index>(EVERY_NAME);
}

#[test]
fn what_version_2_has_added_is_read_converted_and_written_back_unchanged() {
    assert_survives::<Vec<Op>>(
        r#"[{"HeardLength":{"dst":1,"take":2}}, {"Level":{"dst":1,"bus":2}},
            {"SetDefaultBus":{"bus":2}},
            {"CheckIndex":{"dst":1,"index":2,"count":3}},
            {"BusValue":{"dst":1,"bus":2}},
            {"ActiveOf":{"dst":1,"bus":2}},
            {"LevelOf":{"dst":1,"bus":2}},
            {"ChooseBus":{"bus":1,"is_default":true}},
            {"LocateListener":{"dst":1,"coordinate":"X"}},
            {"PlayTakeAt":{"dst":1,"take":2,"place":3,"has_emitter":true,"wait":true}},
            {"PlaySoundAt":{"dst":1,"sound":2,"args":3,"place":4,"has_emitter":true,"wait":true}},
            {"PlayheadOf":{"dst":1,"voice":2}},
            {"EnvelopeOf":{"dst":1,"voice":2}},
            {"AdjustmentOf":{"dst":1,"voice":2,"which":"Pan"}},
            {"Adjust":{"voice":1,"which":"Pan","line":3}},
            {"BucketSize":{"dst":1,"bucket":2}},
            {"BucketEntry":{"dst":1,"bucket":2,"index":3}},
            {"FrameAt":{"dst":1,"time":2}},
            {"NextCue":{"dst":1,"take":2,"from":3}},
            {"WaitUntilTime":{"time":1}},
            {"Print":{"expectation":1,"seen":2}},
            {"Pause":{"bus":1,"is_paused":true}},
            {"SetLanguage":{"language":1}},
            {"SoundsPlayed":{"dst":1,"sound":2,"on":3}},
            {"Shown":{"dst":1,"key":2,"on":3}},
            {"ShownIn":{"dst":1,"key":2,"language":3,"on":4}},
            {"Measure":{"expectation":1,"args":2}}]"#,
    );
    assert_survives::<Vec<Band>>(
        r#"["Lowpass", "Highpass", "Bandpass", "Notch", "Peak", "LowShelf", "HighShelf"]"#,
    );
    assert_survives::<Vec<Unary>>(r#"["Ceil", "Log", "Sin", "Cos", "Tan"]"#);
    assert_survives::<Binary>(r#""Atan2""#);
    assert_survives::<Kind>(r#""Bus""#);
    assert_survives::<Coordinate>(r#""Heading""#);
    assert_survives::<Entry>(
        r#"{"recording":1, "weight":1.0, "tag":0.0, "volume":0.0, "pitch":0.0, "is_sound":true}"#,
    );
    assert_survives::<Sound>(
        r#"{"name":"master", "role":"Bus", "params":[], "body":0,
            "live":[[{"Send":1},1], [{"Effect":{"number":0,"index":1}},2], [{"Control":"Spread"},3],
                [{"Control":"Speed"},4], [{"Control":"Limit"},5], [{"Control":"Ceiling"},6]],
            "effects":[{"Equaliser":{"band":"Peak"}}, {"Compressor":{"key":2}}, "Distortion",
                "Crush", "Chorus", {"Delay":{"longest":2.0}}, "Reverb",
                {"Convolution":{"response":3}}, {"Game":{"name":"ring","params":["depth"]}}],
            "head":4}"#,
    );
}

fn assert_survives<T: Frozen + Serialize + DeserializeOwned>(json: &str) {
    let stored: T = serde_json::from_str(json).unwrap();
    let written = serde_json::to_string(&T::freeze(&stored.thaw())).unwrap();
    assert_eq!(written, json.split_whitespace().collect::<String>());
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
    assert_eq!(variant_count::<Op>(), 105);
    assert_eq!(variant_count::<Unary>(), 14);
    assert_eq!(variant_count::<Binary>(), 8);
    assert_eq!(variant_count::<Trait>(), 5);
    assert_eq!(variant_count::<Coordinate>(), 6);
    assert_eq!(variant_count::<Adjustment>(), 3);
    assert_eq!(variant_count::<Role>(), 4);
    assert_eq!(variant_count::<Follower>(), 4);
    assert_eq!(variant_count::<Control>(), 12);
    assert_eq!(variant_count::<Effect>(), 9);
    assert_eq!(variant_count::<Band>(), 7);
    assert_eq!(variant_count::<Kind>(), 14);
    assert_eq!(variant_count::<Unit>(), 5);
    assert_eq!(variant_count::<Shape>(), 6);
    assert_eq!(variant_count::<Order>(), 3);
    assert_eq!(variant_count::<Form>(), 4);
}

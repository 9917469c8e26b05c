//! Conversion between a frozen type, which is stored, and the running type that it stands for.
//!
//! The macros name every field and variant of both types, and use no `..` or `_` arm. When a
//! running type gains a field or a variant, its conversion therefore stops compiling until someone
//! decides whether, and in which version, the new thing is stored.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;
use spirant_vm::Table;

/// A type of a stored format.
pub(crate) trait Frozen: Sized {
    /// The type that the engine works with.
    type Running;

    /// Makes the stored form of a running value.
    fn freeze(running: &Self::Running) -> Self;

    /// Makes the running value. Strings and tables are moved, so loading copies none of them.
    fn thaw(self) -> Self::Running;
}

/// Implements [`Frozen`] for structs, from rows of `Frozen <=> Running { fields }`.
///
/// Write `field as other` where the running type has another name for a field. Fields that only
/// the running type has follow in `unstored { field: value }`, with the value they get at load.
macro_rules! convert_structs {
    ($(
        $frozen:ident <=> $($running:ident)::+ { $($field:ident $(as $renamed:ident)?),* $(,)? }
        $(unstored { $($unstored:ident: $initial:expr),* })?;
    )*) => {$(
        impl $crate::format::frozen::Frozen for $frozen {
            type Running = $($running)::+;

            fn freeze(running: &Self::Running) -> Self {
                let $($running)::+ { $($($renamed:)? $field,)* $($($unstored: _),*)? } = running;
                Self { $($field: $crate::format::frozen::Frozen::freeze($field)),* }
            }

            fn thaw(self) -> Self::Running {
                $(let $field = $crate::format::frozen::Frozen::thaw(self.$field);)*
                $($running)::+ { $($($renamed:)? $field,)* $($($unstored: $initial),*)? }
            }
        }
    )*};
}

/// Implements [`Frozen`] for enums, from rows of `FrozenVariant <=> RunningVariant fields`.
///
/// The fields are written as in a pattern: `{ a, b as other }`, `(a, b)`, or not at all.
macro_rules! convert_enums {
    ($($frozen:ident <=> $running:ty {$(
        $variant:ident <=> $running_variant:ident
        $({ $($field:ident $(as $renamed:ident)?),* })?
        $(( $($item:ident),* ))?,
    )*})*) => {$(
        impl $crate::format::frozen::Frozen for $frozen {
            type Running = $running;

            fn freeze(running: &$running) -> Self {
                type Running = $running;
                match running {$(
                    Running::$running_variant
                    $({ $($($renamed:)? $field),* })? $(( $($item),* ))? => {
                        $($(let $field = $crate::format::frozen::Frozen::freeze($field);)*)?
                        $($(let $item = $crate::format::frozen::Frozen::freeze($item);)*)?
                        Self::$variant $({ $($field),* })? $(( $($item),* ))?
                    }
                )*}
            }

            fn thaw(self) -> $running {
                type Running = $running;
                match self {$(
                    Self::$variant $({ $($field),* })? $(( $($item),* ))? => {
                        $($(let $field = $crate::format::frozen::Frozen::thaw($field);)*)?
                        $($(let $item = $crate::format::frozen::Frozen::thaw($item);)*)?
                        Running::$running_variant
                        $({ $($($renamed:)? $field),* })? $(( $($item),* ))?
                    }
                )*}
            }
        }
    )*};
}

/// Implements [`Frozen`] for wrappers of one number, from rows of `Frozen <=> Running`.
macro_rules! convert_newtypes {
    ($($frozen:ident <=> $($running:ident)::+,)*) => {$(
        impl $crate::format::frozen::Frozen for $frozen {
            type Running = $($running)::+;

            fn freeze(running: &Self::Running) -> Self {
                Self(running.0)
            }

            fn thaw(self) -> Self::Running {
                $($running)::+(self.0)
            }
        }
    )*};
}

pub(super) use {convert_enums, convert_newtypes, convert_structs};

/// Implements [`Frozen`] for standard types, which are stored as they are.
macro_rules! stored_unchanged {
    ($($plain:ty),*) => {$(
        impl Frozen for $plain {
            type Running = Self;

            fn freeze(running: &Self) -> Self {
                Clone::clone(running)
            }

            fn thaw(self) -> Self {
                self
            }
        }
    )*};
}

stored_unchanged!(i16, bool, u16, u32, u64, usize, f64, [f64; 2], Range<u32>, String, SmolStr);

impl<T: Frozen> Frozen for Vec<T> {
    type Running = Vec<T::Running>;

    fn freeze(running: &Self::Running) -> Self {
        running.iter().map(T::freeze).collect()
    }

    fn thaw(self) -> Self::Running {
        // `collect` reuses the allocation where both types have the same size, as instructions do.
        self.into_iter().map(T::thaw).collect()
    }
}

/// Is stored as a `Vec` is, and runs as a [`Table`]. Its entries are frozen one by one as they are
/// written, so that a large table is never in memory twice.
pub(crate) struct List<T: Frozen>(Table<T::Running>);

impl<T: Frozen> Clone for List<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Frozen + Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(T::freeze))
    }
}

impl<'de, T: Frozen + Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::<T>::deserialize(deserializer)?.into_iter().map(T::thaw).collect()))
    }
}

impl<T: Frozen> Frozen for List<T> {
    type Running = Table<T::Running>;

    fn freeze(running: &Self::Running) -> Self {
        Self(running.clone())
    }

    fn thaw(self) -> Self::Running {
        self.0
    }
}

/// Is stored as a `Vec` is, and runs as a shared slice.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Shared<T>(pub Vec<T>);

impl<T: Frozen> Frozen for Shared<T> {
    type Running = Arc<[T::Running]>;

    fn freeze(running: &Self::Running) -> Self {
        Self(running.iter().map(T::freeze).collect())
    }

    fn thaw(self) -> Self::Running {
        self.0.into_iter().map(T::thaw).collect()
    }
}

impl<T: Frozen> Frozen for Box<[T]> {
    type Running = Box<[T::Running]>;

    fn freeze(running: &Self::Running) -> Self {
        running.iter().map(T::freeze).collect()
    }

    fn thaw(self) -> Self::Running {
        self.into_iter().map(T::thaw).collect()
    }
}

impl<T: Frozen + Clone> Frozen for Arc<T> {
    type Running = Arc<T::Running>;

    fn freeze(running: &Self::Running) -> Self {
        Arc::new(T::freeze(running))
    }

    fn thaw(self) -> Self::Running {
        Arc::new(Arc::unwrap_or_clone(self).thaw())
    }
}

impl<T: Frozen> Frozen for Option<T> {
    type Running = Option<T::Running>;

    fn freeze(running: &Self::Running) -> Self {
        running.as_ref().map(T::freeze)
    }

    fn thaw(self) -> Self::Running {
        self.map(T::thaw)
    }
}

impl<T: Frozen> Frozen for Box<T> {
    type Running = Box<T::Running>;

    fn freeze(running: &Self::Running) -> Self {
        Box::new(T::freeze(running))
    }

    fn thaw(self) -> Self::Running {
        Box::new(T::thaw(*self))
    }
}

impl<A: Frozen, B: Frozen> Frozen for (A, B) {
    type Running = (A::Running, B::Running);

    fn freeze(running: &Self::Running) -> Self {
        (A::freeze(&running.0), B::freeze(&running.1))
    }

    fn thaw(self) -> Self::Running {
        (self.0.thaw(), self.1.thaw())
    }
}

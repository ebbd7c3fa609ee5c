//! The kinds of fault, by the names that `--allow` takes.

use std::fmt;
use std::str::FromStr;

use super::Action;

macro_rules! fault_kinds {
    ($($variant:ident $name:literal $checked:ident $description:literal,)*) => {
        /// A way in which data differs from what its table declares.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum FaultKind {
            $(#[doc = concat!("`", $name, "`: ", $description, ".")] $variant,)*
        }

        impl FaultKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in reports, errors and `--allow`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What the kind means, in a few words.
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $description,)* }
            }

            pub(super) fn checked_action(self) -> Action {
                match self { $(Self::$variant => Action::$checked,)* }
            }
        }
    };
}

fault_kinds! {
    MissingFields "missing-fields" Count "a struct, or every row of a file, lacks its last fields",
    EmptyExtraFields "empty-extra-fields" Count "empty or NULL fields follow the last one",
    Rounded "rounded" Count "a decimal is rounded to its declared scale",
    ZeroTail "zero-tail" Count "an integer has a zero fraction, or a date the time of midnight",
    TrailingSpaces "trailing-spaces" Count "only spaces are cut from a VARCHAR",
    Respelled "respelled" Count "a value is not in Hive's spelling but has one meaning",
    EmptyRow "empty-row" Count "a row holds nothing but separators",
    EmptyLine "empty-line" Skip "a line is empty",
    FieldCount "field-count" Reject "a row's field count differs from its file's first data line",
    ExtraFields "extra-fields" Reject "there are more fields than the table declares",
    Unparsable "unparsable" Reject "a value does not parse as its type",
    Overflow "overflow" Reject "a value is out of its type's range",
    Truncated "truncated" Reject "a value holds more than its type keeps",
    TooLong "too-long" Reject "text is longer than its VARCHAR or CHAR",
    Precision "precision" Reject "a timestamp has digits finer than the time unit",
    Encoding "encoding" Reject "text is not valid in the table's encoding",
    DuplicateKey "duplicate-key" Reject "a map repeats a key",
    NullKey "null-key" Reject "a map key is NULL",
    NullMarker "null-marker" Reject "a value and a null marker cannot be told apart",
    Header "header" Reject "a line holds the column names",
    Separator "separator" Reject "the separators in the text are not the table's",
    LineBreak "line-break" Reject "a value holds a line end",
    Ambiguous "ambiguous" Reject "a value would read back as another",
    StrayPath "stray-path" Reject "a file or folder does not fit the table's partition columns",
    Malformed "malformed" Reject "Hive itself fails on this record",
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for FaultKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let spelled = name.trim().to_ascii_lowercase().replace('_', "-");
        let mut kinds = Self::ALL.iter().copied();
        kinds.find(|kind| kind.name() == spelled).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
            format!("unknown kind {name:?}; the kinds are {}", names.join(", "))
        })
    }
}

//! What to do about each kind of fault.

use std::str::FromStr;

use super::FaultKind;

/// How strictly to read and write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Never drops text silently, and never writes a value that would not read back equal.
    #[default]
    Checked,
    /// Gives Hive 4.1's result, value for value, and counts each coercion.
    Hive,
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "checked" => Ok(Self::Checked),
            "hive" => Ok(Self::Hive),
            _ => Err(format!("unknown mode {name:?}; the modes are checked and hive")),
        }
    }
}

/// What happens to a row that has a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// The row is kept and the fault is counted.
    Count,
    /// The row is left out and the fault is counted.
    Skip,
    /// The row is an error.
    Reject,
}

/// A [`Mode`], and the kinds that get Hive's result in spite of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    allowed: u32,
}

impl Policy {
    /// The policy of a mode, with nothing more allowed.
    pub fn new(mode: Mode) -> Self {
        let allowed = if mode == Mode::Hive { u32::MAX } else { 0 };
        Self { allowed }
    }

    /// Gives faults of this kind Hive's result, counted.
    pub fn allow(self, kind: FaultKind) -> Self {
        Self { allowed: self.allowed | 1 << kind as u32 }
    }

    /// Whether faults of this kind get Hive's result.
    pub fn allows(self, kind: FaultKind) -> bool {
        self.allowed & 1 << kind as u32 != 0
    }

    /// The mode that this policy started from.
    pub fn mode(self) -> Mode {
        if self.allowed == u32::MAX { Mode::Hive } else { Mode::Checked }
    }

    /// What happens to a row with this kind of fault.
    pub fn action(self, kind: FaultKind) -> Action {
        // Hive has no result to give for a malformed record.
        if self.allows(kind) && kind != FaultKind::Malformed {
            Action::Count
        } else {
            kind.checked_action()
        }
    }
}

impl From<Mode> for Policy {
    fn from(mode: Mode) -> Self {
        Self::new(mode)
    }
}

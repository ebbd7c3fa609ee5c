//! JSON records to columns: first all their tokens, then a column at a time.

use arrow_array::ArrayRef;

use super::keys::{Keys, Named};
use super::tape::{Kind, NULL, Syntax, Tape, Token};
use super::{Flavor, Rules, UnknownKeys};
use crate::error::Result;
use crate::options::{ReadOptions, TimeZone};
use crate::report::{FaultKind, Faults};
use crate::row_format::find::find;
use crate::row_format::text_records::{Run, TextParser};
use crate::row_format::tree::{At, Duplicates, Encoding, Input, Leaf, Rows};
use crate::schema::{Column, HiveType, Projection, TableDef};

/// The keys of a struct under `rules`.
pub(in crate::row_format) fn layout(rules: &Rules) -> impl Fn(&[Column]) -> Keys {
    |fields| Keys::new(fields, rules)
}

pub(super) struct JsonParser {
    rules: Rules,
    rows: Rows<Keys>,
    tape: Tape,
    invalid_text: FaultKind,
}

impl JsonParser {
    pub fn new(
        rules: Rules,
        table: &TableDef,
        projection: &Projection,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut options = options.clone();
        let mut invalid_text = FaultKind::Encoding;
        if rules.flavor == Flavor::Hive {
            // Hive takes the text of a TIMESTAMP WITH LOCAL TIME ZONE for UTC here.
            options.time_zone = TimeZone::default();
            if options.policy.allows(invalid_text) {
                invalid_text = FaultKind::Malformed;
            }
        }
        let rows = Rows::new(table.columns(), projection, &options, &layout(&rules))?;
        Ok(Self { rules, rows, tape: Tape::default(), invalid_text })
    }
}

impl Rules {
    /// Appends the tokens of the record at `start`, which ends with `text`, and returns the first.
    fn root(&self, tape: &mut Tape, text: &[u8], mut start: usize, at: &mut At<'_>) -> Option<u32> {
        let is_openx = self.flavor == Flavor::OpenX;
        if !is_openx && text[start..].starts_with("\u{feff}".as_bytes()) {
            start += 3;
        }
        let record = &text[start..];
        match record.trim_ascii_start().first() {
            Some(b'{') => {}
            None => return self.blank_record(record, at),
            Some(b'[') if is_openx => {}
            Some(b'[') => {
                let advice = [
                    "the file is one JSON array",
                    "put each object on a line of its own, as `jq -c '.[]'` does",
                ];
                at.note_advised(
                    FaultKind::Malformed,
                    record,
                    || "the record is not a JSON object".into(),
                    advice,
                );
                return None;
            }
            Some(_) if is_openx => {
                return self.unreadable(
                    FaultKind::Unparsable,
                    record,
                    "the record is not a JSON object",
                    at,
                );
            }
            Some(_) => {}
        }
        self.value(tape, text, start, at)
    }

    /// Appends the tokens of the value at `start`, which ends with `text`, and returns the first.
    pub(in crate::row_format) fn value(
        &self,
        tape: &mut Tape,
        text: &[u8],
        start: usize,
        at: &mut At<'_>,
    ) -> Option<u32> {
        match tape.parse(text, start, self.flavor == Flavor::OpenX) {
            Ok((root, end)) if end >= text.len() => Some(root),
            Ok((root, end)) => {
                let advice =
                    ["only a line's first value is read", "give each object a line of its own"];
                at.note_advised(
                    FaultKind::ExtraFields,
                    &text[end..],
                    || "text follows the JSON value".into(),
                    advice,
                );
                Some(root)
            }
            Err(Syntax { expected, at: offset }) if offset >= text.len() => {
                let message = format!("the JSON ends where it needs {expected}");
                let advice = [
                    "the file is pretty-printed, or cut short",
                    "put each object whole on one line, as `jq -c` does",
                ];
                let index = at.index;
                at.faults.advised(advice, |faults| {
                    self.unreadable(
                        FaultKind::Malformed,
                        &text[start..],
                        &message,
                        &mut At { faults, index },
                    )
                })
            }
            Err(Syntax { expected, at: offset }) => {
                let message = format!("the text is not JSON: expected {expected}");
                self.unreadable(FaultKind::Malformed, &text[offset..], &message, at)
            }
        }
    }

    fn blank_record(&self, record: &[u8], at: &mut At<'_>) -> Option<u32> {
        let is_declared = self.reads_empty_lines && record.is_empty();
        let fails = self.flavor == Flavor::Hive && at.allows(FaultKind::EmptyLine);
        if is_declared {
            at.faults.count(FaultKind::EmptyLine, 1);
            return None;
        }
        let kind = if fails { FaultKind::Malformed } else { FaultKind::EmptyLine };
        at.null(kind, record, "the line is empty")
    }

    fn unreadable(
        &self,
        kind: FaultKind,
        text: &[u8],
        message: &str,
        at: &mut At<'_>,
    ) -> Option<u32> {
        if self.ignores_malformed {
            at.faults.count(FaultKind::Malformed, 1);
            return None;
        }
        at.null(kind, text, message)
    }
}

impl TextParser for JsonParser {
    fn invalid_text(&self) -> Option<FaultKind> {
        Some(self.invalid_text)
    }

    fn append(&mut self, run: Run<'_>, faults: &mut Faults) -> Result<()> {
        self.tape.clear();
        let roots = run.spans.iter().enumerate().map(|(index, span)| {
            let (text, at) = (&run.data[..span.end as usize], &mut At { faults, index });
            self.rules.root(&mut self.tape, text, span.start as usize, at).unwrap_or(NULL)
        });
        let roots: Vec<u32> = roots.collect();
        let block = Json { data: run.data, tape: &self.tape, rules: &self.rules };
        self.rows.append(&block, &roots, run.extent(), faults)
    }

    fn finish(&mut self) -> Result<Vec<ArrayRef>> {
        self.rows.finish()
    }
}

/// Parsed JSON. A cell is the index of a token.
pub(in crate::row_format) struct Json<'a> {
    pub data: &'a [u8],
    pub tape: &'a Tape,
    pub rules: &'a Rules,
}

impl<'a> Json<'a> {
    #[inline(always)]
    pub(super) fn token(&self, cell: u32) -> Token {
        self.tape.tokens[cell as usize]
    }

    /// The text of a scalar token, as it is written.
    #[inline(always)]
    pub(super) fn raw(&self, token: Token) -> &'a [u8] {
        &self.data[token.start as usize..token.end as usize]
    }

    /// The text to show for any token.
    pub(super) fn shown(&self, token: Token) -> &'a [u8] {
        if !matches!(token.kind, Kind::Array | Kind::Object) {
            return self.raw(token);
        }
        let rest = &self.data[token.start as usize..];
        let rest = &rest[..rest.len().min(200)];
        &rest[..find(rest, 0, b' ', [])]
    }

    /// Notes a value of the wrong sort, on which Hive fails.
    #[cold]
    pub(super) fn mismatch<T>(
        &self,
        token: Token,
        wanted: &dyn std::fmt::Display,
        at: &mut At<'_>,
    ) -> Option<T> {
        let found = match token.kind {
            Kind::Null => return None,
            Kind::Array => "an array",
            Kind::Object => "an object",
            Kind::Text | Kind::Escaped => "this string",
            Kind::Integer | Kind::Float => "this number",
            Kind::True | Kind::False => "a boolean",
        };
        let is_ours = self.rules.flavor == Flavor::Lines;
        let kind = if is_ours { FaultKind::Unparsable } else { FaultKind::Malformed };
        at.null(
            kind,
            self.shown(token),
            &format!("{found} cannot be read as {}", wanted.to_string().to_uppercase()),
        )
    }

    /// As [`mismatch`](Self::mismatch), but OpenX takes a blank string for a NULL collection.
    fn not_a_collection(&self, token: Token, wanted: &str, at: &mut At<'_>) -> Option<()> {
        let is_blank = token.kind == Kind::Text && self.raw(token).trim_ascii().is_empty();
        (!is_blank || self.rules.flavor != Flavor::OpenX).then_some(())?;
        self.mismatch(token, &wanted, at)
    }

    #[cold]
    pub(super) fn note_repeated(&self, key: u32, at: &mut At<'_>) {
        at.note(FaultKind::DuplicateKey, self.raw(self.token(key)), || {
            "an object repeats a key".into()
        });
    }

    fn note_unknown(&self, key: u32, at: &mut At<'_>) {
        let name = self.raw(self.token(key));
        let message = || format!("the key {:?} is not declared", String::from_utf8_lossy(name));
        let advice = [
            "no column or field has that name",
            "declare it, or set 'text.ignore.extra.fields'='true'",
        ];
        match self.rules.unknown_keys {
            UnknownKeys::Refused => at.note_advised(FaultKind::Malformed, name, message, advice),
            _ if self.token(key + 1).kind == Kind::Null => {
                at.faults.count(FaultKind::EmptyExtraFields, 1)
            }
            UnknownKeys::Counted => at.faults.count(FaultKind::ExtraFields, 1),
            UnknownKeys::Fault => at.note_advised(FaultKind::ExtraFields, name, message, advice),
        }
    }

    /// OpenX reads an array as a struct's fields in order.
    fn fields_by_position(
        &self,
        array: u32,
        keys: &Keys,
        mut set: impl FnMut(usize, u32) -> u32,
        at: &mut At<'_>,
    ) {
        for (position, item) in self.tape.items(array).enumerate() {
            if position == keys.len() {
                let message = || format!("the array has more than {position} items");
                return at.note(FaultKind::ExtraFields, self.shown(self.token(item)), message);
            }
            set(position, item);
        }
    }
}

impl Encoding for Json<'_> {
    type Cell = u32;
    type Layout = Keys;

    const ABSENT: u32 = NULL;

    fn duplicates(&self) -> Duplicates {
        Duplicates::LastWins
    }

    fn primitives(
        &self,
        leaf: &mut Leaf,
        cells: &[u32],
        input: &mut Input<'_>,
        faults: &mut Faults,
    ) -> Result<ArrayRef> {
        self.scalars(leaf, cells, input, faults)
    }

    #[inline]
    fn items(&self, cell: u32, _: &HiveType, items: &mut Vec<u32>, at: &mut At<'_>) -> Option<()> {
        let token = self.token(cell);
        match token.kind {
            Kind::Null => return None,
            Kind::Array => items.extend(self.tape.items(cell)),
            Kind::Text if token.start == token.end => self.not_a_collection(token, "array", at)?,
            _ if self.rules.flavor == Flavor::OpenX => {
                at.faults.count(FaultKind::Respelled, 1);
                items.push(cell);
            }
            _ => self.not_a_collection(token, "array", at)?,
        }
        Some(())
    }

    #[inline]
    fn entries(
        &self,
        cell: u32,
        _: [&HiveType; 2],
        mut entry: impl FnMut(u32, u32),
        at: &mut At<'_>,
    ) -> Option<()> {
        match self.token(cell) {
            Token { kind: Kind::Null, .. } => return None,
            Token { kind: Kind::Object, .. } => {
                self.tape.keys(cell).for_each(|key| entry(key, key + 1))
            }
            token => self.not_a_collection(token, "map", at)?,
        }
        Some(())
    }

    #[inline]
    fn fields(
        &self,
        cell: u32,
        keys: &Keys,
        mut set: impl FnMut(usize, u32) -> u32,
        at: &mut At<'_>,
    ) -> Option<()> {
        match self.token(cell) {
            Token { kind: Kind::Null, .. } => return None,
            Token { kind: Kind::Object, .. } => {}
            Token { kind: Kind::Array, .. } if self.rules.flavor == Flavor::OpenX => {
                self.fields_by_position(cell, keys, set, at);
                return Some(());
            }
            token => return self.not_a_collection(token, "struct", at),
        }
        let mut guess = 0;
        for key in self.tape.keys(cell) {
            let token = self.token(key);
            // Keys mostly come in the declared order.
            let named = match token.kind == Kind::Text && keys.is_at(guess, self.raw(token)) {
                true => Named::Field(guess),
                false => keys.find(&self.string(token, at), self.rules),
            };
            match named {
                Named::Field(position) => {
                    guess = position + 1;
                    for position in std::iter::successors(Some(position), |&it| keys.twin(it)) {
                        if set(position, key + 1) != NULL {
                            self.note_repeated(key, at);
                        }
                    }
                }
                Named::Fallback(position) => {
                    let earlier = set(position, key + 1);
                    if earlier != NULL {
                        set(position, earlier);
                        self.note_repeated(key, at);
                    }
                }
                Named::NoSuchPosition => {
                    let message = || "the key names a position beyond the last field".into();
                    at.note(FaultKind::Malformed, self.raw(self.token(key)), message);
                }
                Named::Unknown => self.note_unknown(key, at),
            }
        }
        Some(())
    }

    fn member(&self, cell: u32, members: &[HiveType], at: &mut At<'_>) -> Option<(usize, u32)> {
        let token = Some(self.token(cell)).filter(|token| token.kind != Kind::Null)?;
        let member = match self.rules.flavor {
            Flavor::Hive => None,
            Flavor::OpenX => members
                .iter()
                .position(|member| self.openx_takes(token, member))
                .map(|tag| (tag, cell)),
            // `{"1": value}`, which is what Hive writes.
            Flavor::Lines => (token.kind == Kind::Object && self.tape.keys(cell).count() == 1)
                .then(|| super::tape::integer(self.raw(self.token(cell + 1)))?.try_into().ok())
                .flatten()
                .filter(|&tag| tag < members.len())
                .map(|tag| (tag, cell + 2)),
        };
        member.or_else(|| self.mismatch(token, &"uniontype", at))
    }
}

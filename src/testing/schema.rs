//! Random types and columns.

use arbitrary::{Arbitrary, Result, Unstructured};

use super::dice::Dice;
use crate::schema::{Column, HiveType};

/// The separator levels that every table has, less the row's own.
pub(super) const NESTED_LEVELS: usize = 7;

/// The columns of a table: mostly a few, and at times more than 64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns(pub Vec<Column>);

impl<'a> Arbitrary<'a> for Columns {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        Ok(Self(columns(&mut Dice::new(source), NESTED_LEVELS)))
    }
}

impl<'a> Arbitrary<'a> for HiveType {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        Ok(any_type(&mut Dice::new(source), NESTED_LEVELS))
    }
}

pub(super) fn columns(dice: &mut Dice, levels: usize) -> Vec<Column> {
    let types: Vec<_> = match dice.within(0..=31) {
        31 => (0..dice.within(60..=70)).map(|_| primitive(dice)).collect(),
        29 | 30 => vec![deep_type(dice, levels.min(12)), primitive(dice)],
        _ => (0..dice.within(1..=6)).map(|_| any_type(dice, levels)).collect(),
    };
    named("column", types)
}

fn named(prefix: &str, types: Vec<HiveType>) -> Vec<Column> {
    let column = |(index, data_type)| Column::new(format!("{prefix}_{index}"), data_type);
    types.into_iter().enumerate().map(column).collect()
}

fn any_type(dice: &mut Dice, levels: usize) -> HiveType {
    let several = |dice: &mut Dice| -> Vec<_> {
        (0..dice.within(1..=3)).map(|_| any_type(dice, levels - 1)).collect()
    };
    match dice.within(0..=19) {
        13 | 14 if levels >= 1 => HiveType::Array(any_type(dice, levels - 1).into()),
        15 | 16 if levels >= 2 => {
            HiveType::Map(key(dice).into(), any_type(dice, levels - 2).into())
        }
        17 | 18 if levels >= 1 => HiveType::Struct(named("field", several(dice))),
        19 if levels >= 1 => HiveType::Union(several(dice)),
        _ => primitive(dice),
    }
}

/// A type that uses every one of the levels.
fn deep_type(dice: &mut Dice, levels: usize) -> HiveType {
    match (levels, dice.within(0..=3)) {
        (0, _) => primitive(dice),
        (2.., 1) => HiveType::Map(key(dice).into(), deep_type(dice, levels - 2).into()),
        (_, 2) => HiveType::Array(deep_type(dice, levels - 1).into()),
        (_, 3) => HiveType::Union(vec![deep_type(dice, levels - 1)]),
        _ => HiveType::Struct(named("field", vec![deep_type(dice, levels - 1), primitive(dice)])),
    }
}

fn key(dice: &mut Dice) -> HiveType {
    Some(primitive(dice)).filter(|key| *key != HiveType::Void).unwrap_or(HiveType::String)
}

fn primitive(dice: &mut Dice) -> HiveType {
    use HiveType::*;
    match dice.within(0..=23) {
        0 | 1 => Int,
        2..=5 => String,
        6 => Boolean,
        7 => TinyInt,
        8 => SmallInt,
        9 => BigInt,
        10 => Float,
        11 | 12 => Double,
        13 | 14 => {
            let any = dice.within(1..=38);
            let precision = dice.pick(&[any, any, 9, 15, 18, 19, 38]);
            let any = dice.within(0..=precision);
            Decimal { precision, scale: dice.pick(&[any, 0, 2]).min(precision) }
        }
        15 => Varchar(dice.pick(&[1, 3, 12, 13, 70])),
        16 => Char(dice.pick(&[1, 3, 12, 13, 70])),
        17 => Binary,
        18 => Date,
        19 | 20 => Timestamp,
        21 => TimestampLocalTz,
        _ => dice.pick(&[IntervalYearMonth, IntervalDayTime, Void]),
    }
}

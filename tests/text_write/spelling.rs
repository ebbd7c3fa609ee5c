//! Many values of each type, against the standard library and jiff.

use std::fmt::LowerExp;
use std::sync::Arc;

use hive_serde::arrow_array::{
    Array, BinaryArray, Date32Array, Decimal128Array, Float32Array, Float64Array, Int64Array,
    StringArray, StringViewArray, TimestampMicrosecondArray,
};
use hive_serde::{Mode, SimdLevel, TableDef, WriterBuilder};

use crate::{Random, column, table, text, write, write_with};

#[track_caller]
fn assert_lines(table: &TableDef, array: impl Array + 'static, expected: &[String]) {
    let batch = column(Arc::new(array));
    for level in [SimdLevel::Baseline, SimdLevel::Avx512] {
        let (bytes, _) =
            write_with(WriterBuilder::new(table.clone()).with_simd(level), &batch).unwrap();
        let text = String::from_utf8(bytes).unwrap();
        text.lines().zip(expected).for_each(|(line, expected)| assert_eq!(line, expected));
        assert_eq!(text.lines().count(), expected.len());
    }
}

fn or_null<T>(values: &[Option<T>], spell: impl Fn(&T) -> String) -> Vec<String> {
    values.iter().map(|value| value.as_ref().map_or("\\N".into(), &spell)).collect()
}

#[test]
fn integers_of_every_length() {
    let mut random = Random(1);
    for bits in 0..64 {
        let mut draw = || (random.next() as i64 >> (63 - bits)) >> random.below(bits + 1);
        let edges = (0..19).map(|power| 10_i64.pow(power)).flat_map(|it| [it - 1, it, -it, 1 - it]);
        let edges = edges.chain([i64::MIN, i64::MAX]).filter(|it| matches!(it >> bits, 0 | -1));
        let signed: Vec<_> =
            edges.map(Some).chain((0..200).map(|at| (at % 7 > 0).then(&mut draw))).collect();
        let unsigned = signed.iter().map(|value| value.map(i64::saturating_abs)).collect();
        for values in [signed, unsigned] {
            let expected = or_null(&values, i64::to_string);
            assert_lines(&table("a BIGINT"), Int64Array::from(values), &expected);
        }
    }
}

#[test]
fn decimals_of_every_scale() {
    let mut random = Random(2);
    for (scale, digits) in (0..=38).flat_map(|scale| [3, 7, 15, 17, 18, 38].map(|it| (scale, it))) {
        let bound = 10_i128.pow(digits);
        let mut draw = || (i128::from(random.next()) << 64 | i128::from(random.next())) % bound;
        let values =
            [0, 1, -1, bound - 1, 1 - bound].into_iter().chain((0..30).map(|at| draw() >> at));
        let values: Vec<_> = values.map(Some).chain([None]).collect();
        let expected = or_null(&values, |value| {
            let digits = format!("{:01$}", value.abs(), scale + 1);
            let (whole, fraction) = digits.split_at(digits.len() - scale);
            let (sign, point) =
                (if *value < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" });
            format!("{sign}{whole}{point}{fraction}")
        });
        let array =
            Decimal128Array::from(values).with_precision_and_scale(38, scale as i8).unwrap();
        assert_lines(&table(&format!("a DECIMAL(38,{scale})")), array, &expected);
    }
}

/// `Double.toString`, by its specification since JDK 19.
fn java<F: LowerExp + Into<f64> + Copy + PartialEq + std::str::FromStr>(value: F) -> String {
    let double: f64 = value.into();
    if !double.is_finite() {
        return double.to_string().replace("inf", "Infinity");
    }
    // With a given number of digits the standard library breaks ties to even, as Java does.
    let shortest = format!("{value:e}");
    let count = shortest.bytes().take_while(|&it| it != b'e').filter(u8::is_ascii_digit).count();
    let nearest = format!("{value:.*e}", count.max(2) - 1);
    let text = if nearest.parse().ok() == Some(value) { nearest } else { shortest };
    let (mantissa, exponent) = text.trim_start_matches('-').split_once('e').unwrap();
    let (digits, exponent) = (mantissa.replace('.', ""), exponent.parse::<i32>().unwrap());
    let (digits, point, suffix) = match exponent {
        -3..0 => ("0".repeat(-exponent as usize) + &digits, 1, String::new()),
        0..7 => (digits + "000000", exponent as usize + 1, String::new()),
        _ => (digits, 1, format!("E{exponent}")),
    };
    let sign = if double.is_sign_negative() { "-" } else { "" };
    format!("{sign}{}.{:0<1}{suffix}", &digits[..point], digits[point..].trim_end_matches('0'))
}

#[test]
fn floats_have_the_shortest_digits() {
    let mut random = Random(3);
    let count = if cfg!(debug_assertions) { 8000 } else { 3_000_000 };
    let mut doubles: Vec<f64> =
        (0..2048).flat_map(|it| [it << 52, it << 52 | 1, it]).map(f64::from_bits).collect();
    let mut floats: Vec<f32> =
        (0..256).flat_map(|it| [it << 23, it << 23 | 1, it]).map(f32::from_bits).collect();
    doubles.extend((-324..310).map(|power| format!("-1e{power}").parse::<f64>().unwrap()));
    for _ in 0..count {
        let short = (random.next() as i64 >> random.below(64)) as f64;
        let short = [short / 10_f64.powi(random.below(9) as i32), short / 4.0];
        doubles.extend([f64::from_bits(random.next()), short[0], short[1]]);
        floats.extend([f32::from_bits(random.next() as u32), short[0] as f32, short[1] as f32]);
    }
    let expected: Vec<_> = doubles.iter().map(|&value| java(value)).collect();
    assert_lines(&table("a DOUBLE"), Float64Array::from(doubles), &expected);
    let expected: Vec<_> = floats.iter().map(|&value| java(value)).collect();
    assert_lines(&table("a FLOAT"), Float32Array::from(floats), &expected);
}

#[test]
fn columns_of_short_doubles() {
    let mut random = Random(6);
    for places in 0..9 {
        let unit = 10_f64.powi(places);
        let mut draw =
            || ((random.next() as i64 % (unit * 1e7) as i64) >> random.below(24)) as f64 / unit;
        let edges = [0.0, -0.0, 0.001, 0.5, 0.9999999, -9_999_999.999_999_9, -1_000_000.0];
        let mut values: Vec<_> = edges.into_iter().chain((0..3000).map(|_| draw())).collect();
        values.extend([1e7, 0.000_999_9]);
        let expected: Vec<_> = values.iter().map(|&value| java(value)).collect();
        assert_lines(&table("a DOUBLE"), Float64Array::from(values), &expected);
    }
}

#[test]
fn floats_where_jdk_17_differs_are_as_on_later_jdks() {
    let doubles = column(Arc::new(Float64Array::from(vec![2e23, 1e23, 1e-323])));
    assert_eq!(text(&table("a DOUBLE"), &doubles), "2.0E23\n1.0E23\n9.9E-324\n");
    let floats = column(Arc::new(Float32Array::from(vec![2_147_483_648.0])));
    assert_eq!(text(&table("a FLOAT"), &floats), "2.1474836E9\n");
}

fn civil(micros: i64) -> String {
    let time =
        jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0) + jiff::SignedDuration::from_micros(micros);
    time.to_string().replace('T', " ")
}

#[test]
fn dates_and_timestamps_of_every_year() {
    const MICROS_PER_DAY: i64 = 86_400_000_000;
    let days: Vec<_> =
        (-719_528..=2_932_896).step_by(211).chain(10_900..12_500).chain([2_932_896]).collect();
    let expected: Vec<_> =
        days.iter().map(|&day| civil(i64::from(day) * MICROS_PER_DAY)[..10].into()).collect();
    assert_lines(&table("a DATE"), Date32Array::from(days.clone()), &expected);

    let mut random = Random(4);
    let time = |&day| {
        let (micros, unit) =
            (random.below(MICROS_PER_DAY as usize) as i64, 10_i64.pow(random.below(9) as u32));
        i64::from(day) * MICROS_PER_DAY + micros / unit * unit
    };
    let minute_edges = (0..1440).flat_map(|minute| [minute * 60_000_000, minute * 60_000_000 - 1]);
    let times: Vec<_> = days.iter().map(time).chain(minute_edges).collect();
    let expected: Vec<_> = times.iter().map(|&time| civil(time)).collect();
    assert_lines(&table("a TIMESTAMP"), TimestampMicrosecondArray::from(times), &expected);
}

#[test]
fn strings_of_every_length_with_escapes_anywhere() {
    let mut random = Random(5);
    let table = table("a STRING").with_property("escape.delim", "\\");
    for longest in [1, 12, 13, 32, 33, 64, 65, 300] {
        let mut value = |at| {
            let len = random.below(longest + 1);
            let letter = |_| {
                *b",\\\n|\t".get(random.below(150)).unwrap_or(&(b'a' + (at % 26) as u8)) as char
            };
            (at % 5 > 0).then(|| (0..len).map(letter).collect::<String>())
        };
        let values: Vec<_> = (0..700).map(&mut value).collect();
        let expected = or_null(&values, |value| {
            value.replace('\\', r"\\").replace(',', r"\,").replace('|', r"\|").replace('\n', r"\n")
        });
        assert_lines(&table, StringArray::from(values.clone()), &expected);
        assert_lines(&table, StringViewArray::from(values), &expected);
    }
}

#[test]
fn base64_is_padded_unless_hive_mode_is_asked_for() {
    let (table, batch) = (table("a BINARY"), column(Arc::new(BinaryArray::from(vec![&b"h"[..]]))));
    assert_eq!(text(&table, &batch), "aA==\n");
    assert_eq!(write(&table, &batch, Mode::Hive).unwrap().0, b"aA\n");
}

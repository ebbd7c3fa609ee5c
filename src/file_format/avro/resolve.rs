//! The part of Avro's schema resolution that goes beyond matching names and casting: aliases,
//! defaults, the branches of unions, and logical types that only one side has.

use std::mem::discriminant;

use super::defaults::encode_default;
use super::schema::{Field, Schema, Wire};
use crate::error::{Error, Result};
use crate::schema::NameIndex;

/// Changes how a file's type is seen, but not how it is encoded.
pub(super) fn resolve(file: &mut Schema, table: &Schema) -> Result<()> {
    let members = table.members();
    let table = match members[..] {
        [] => return Ok(()),
        [only] => only,
        _ => return resolve_union(file, &members),
    };
    if discriminant(&file.wire) == discriminant(&table.wire)
        && (file.logical.is_none() || table.logical.is_none() && matches!(file.wire, Wire::Long))
    {
        file.logical = table.logical;
    }
    match (&mut file.wire, &table.wire) {
        (Wire::Union(branches), _) => branches.iter_mut().try_for_each(|it| resolve(it, table)),
        (Wire::Array(file), Wire::Array(table)) | (Wire::Map(file), Wire::Map(table)) => {
            resolve(file, table)
        }
        (Wire::Record(file), Wire::Record(table)) => resolve_fields(file, table),
        _ => Ok(()),
    }
}

fn resolve_fields(file: &mut Vec<Field>, table: &[Field]) -> Result<()> {
    let names: NameIndex<'_> = file.iter().map(|field| field.name.as_str()).collect();
    let own_names: NameIndex<'_> = table.iter().map(|field| field.name.as_str()).collect();
    let find = |field: &Field| {
        let mut aliases = field.aliases.iter().filter(|alias| own_names.find(alias).is_none());
        names.find(&field.name).or_else(|| aliases.find_map(|alias| names.find(alias)))
    };
    let positions: Vec<_> = table.iter().map(find).collect();
    for (field, position) in table.iter().zip(positions) {
        let named = |error: Error| error.in_column(&*field.name);
        match (position, field.default.as_ref().filter(|value| !value.is_null())) {
            (Some(at), _) => {
                if !file[at].name.eq_ignore_ascii_case(&field.name) {
                    file[at].name.clone_from(&field.name);
                }
                resolve(&mut file[at].schema, &field.schema).map_err(named)?;
            }
            (None, Some(default)) => {
                let mut bytes = Vec::new();
                encode_default(&field.schema, default, &mut bytes).ok_or_else(|| {
                    named(Error::invalid(format!(
                        "the default {default} is not of the field's type"
                    )))
                })?;
                let schema = Wire::Absent(field.schema.clone().into(), bytes).into();
                file.push(Field { schema, ..field.clone() });
            }
            (None, None) => {}
        }
    }
    Ok(())
}

/// Gives each branch the first free member that it fits best.
fn resolve_union(file: &mut Schema, members: &[&Schema]) -> Result<()> {
    let (branches, has_index) = match std::mem::replace(&mut file.wire, Wire::Null) {
        Wire::Union(branches) => (branches, true),
        wire => (vec![Schema { wire, logical: file.logical.take() }], false),
    };
    let mut branches: Vec<(Schema, Option<usize>)> =
        branches.into_iter().map(|it| (it, None)).collect();
    let mut is_taken = vec![false; members.len()];
    for fits in [is_alike, is_same_kind, is_promoted] {
        for (branch, tag) in branches.iter_mut().filter(|branch| branch.1.is_none()) {
            *tag = (0..members.len())
                .find(|&at| !is_taken[at] && fits(&branch.wire, &members[at].wire));
            if let Some(tag) = *tag {
                is_taken[tag] = true;
                resolve(branch, members[tag])?;
            }
        }
    }
    // What does not fit stays a union of its own, which is an error only if its column is wanted.
    let fits = branches.iter().all(|(branch, tag)| tag.is_some() || branch.is_null());
    let mut count = members.len();
    for (_, tag) in branches.iter_mut().filter(|it| !fits && it.1.is_none() && !it.0.is_null()) {
        *tag = Some(count);
        count += 1;
    }
    file.wire = Wire::Resolved { branches, members: count, has_index };
    Ok(())
}

fn is_alike(file: &Wire, table: &Wire) -> bool {
    match (file, table) {
        (Wire::Record(file), Wire::Record(table)) => {
            let mut pairs = file.iter().zip(table);
            file.len() == table.len() && pairs.all(|it| it.0.name.eq_ignore_ascii_case(&it.1.name))
        }
        (Wire::Enum(file), Wire::Enum(table)) => file == table,
        (Wire::Fixed(file), Wire::Fixed(table)) => file == table,
        _ => is_same_kind(file, table),
    }
}

fn is_same_kind(file: &Wire, table: &Wire) -> bool {
    match (file, table) {
        (Wire::Record(file), Wire::Record(table)) => file
            .iter()
            .any(|field| table.iter().any(|it| it.name.eq_ignore_ascii_case(&field.name))),
        _ => discriminant(file) == discriminant(table),
    }
}

fn is_promoted(file: &Wire, table: &Wire) -> bool {
    matches!(
        (file, table),
        (Wire::Int, Wire::Long)
            | (Wire::Int | Wire::Long, Wire::Float)
            | (Wire::Int | Wire::Long | Wire::Float, Wire::Double)
            | (Wire::Bytes | Wire::Enum(_), Wire::String)
            | (Wire::String | Wire::Fixed(_), Wire::Bytes)
    )
}

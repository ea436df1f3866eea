//! Describes a tagged word to other debuggers, so that gdb shows `Value::Number(10)` and not `20`.

use garter_runtime::abi::{Tag, Value};
use gimli::write::{AttributeValue, Unit, UnitEntryId};
use gimli::*;

/// A variant record whose discriminant is the word's low three bits. gdb reads the wrong variant of
/// one that is in a register, so optimised code gets a plain record with two views of the word.
pub fn value_type(unit: &mut Unit, is_optimised: bool) -> UnitEntryId {
    let root = unit.root();
    let name = |text: &str| (DW_AT_name, AttributeValue::String(text.into()));
    let number = |attribute, value| (attribute, AttributeValue::Udata(value));
    let of_type = |id| (DW_AT_type, AttributeValue::UnitRef(id));
    let word_sized = || number(DW_AT_byte_size, 8);
    let mut add =
        |parent, tag, attributes: &[(DwAt, AttributeValue)]| entry(unit, parent, tag, attributes);

    let encoded = |encoding| (DW_AT_encoding, AttributeValue::Encoding(encoding));
    let signed = add(root, DW_TAG_base_type, &[name("i64"), word_sized(), encoded(DW_ATE_signed)]);
    let unsigned =
        add(root, DW_TAG_base_type, &[name("u64"), word_sized(), encoded(DW_ATE_unsigned)]);
    let pointer = add(root, DW_TAG_pointer_type, &[word_sized()]);
    let constant =
        add(root, DW_TAG_enumeration_type, &[name("Word"), word_sized(), of_type(unsigned)]);
    for (text, value) in [("false", Value::FALSE), ("true", Value::TRUE), ("nil", Value::NIL)] {
        add(constant, DW_TAG_enumerator, &[name(text), number(DW_AT_const_value, value.0)]);
    }

    let value = add(root, DW_TAG_structure_type, &[name("Value"), word_sized()]);
    let bits = |offset, size| [number(DW_AT_data_bit_offset, offset), number(DW_AT_bit_size, size)];
    let whole = [number(DW_AT_data_member_location, 0)];
    if is_optimised {
        add(value, DW_TAG_member, &[name("word"), of_type(pointer), whole[0].clone()]);
        add(
            value,
            DW_TAG_member,
            &[&[name("if_number"), of_type(signed)][..], &bits(1, 63)].concat(),
        );
        return value;
    }
    let variants = add(value, DW_TAG_variant_part, &[]);
    let artificial = (DW_AT_artificial, AttributeValue::Flag(true));
    let tag =
        add(variants, DW_TAG_member, &[&[of_type(unsigned), artificial][..], &bits(0, 3)].concat());
    let cases = [
        ("Pair", Some(Tag::Pair as u64), pointer, &whole[..]),
        ("Object", Some(Tag::Object as u64), pointer, &whole),
        ("Closure", Some(Tag::Closure as u64), pointer, &whole),
        ("Constant", Some(Value::TAG_MASK), constant, &whole),
        ("Number", None, signed, &bits(1, 63)),
    ];
    for (text, tag, payload, place) in cases {
        let case = add(value, DW_TAG_structure_type, &[name(text), word_sized()]);
        add(case, DW_TAG_member, &[&[name("__0"), of_type(payload)], place].concat());
        let variant =
            add(variants, DW_TAG_variant, tag.map(|tag| number(DW_AT_discr_value, tag)).as_slice());
        add(variant, DW_TAG_member, &[name(text), of_type(case), whole[0].clone()]);
    }
    unit.get_mut(variants).set(DW_AT_discr, AttributeValue::UnitRef(tag));
    value
}

pub fn entry(
    unit: &mut Unit,
    parent: UnitEntryId,
    tag: DwTag,
    attributes: &[(DwAt, AttributeValue)],
) -> UnitEntryId {
    let id = unit.add(parent, tag);
    for (name, value) in attributes {
        unit.get_mut(id).set(*name, value.clone());
    }
    id
}

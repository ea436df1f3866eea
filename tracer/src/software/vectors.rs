//! SSE2's integer instructions, and the moves and bitwise operations that it has for floats.
//!
//! Each is a function of its two operands and its immediate, in one row of [`VECTOR_INSTRUCTIONS`].

use super::cpu::{Cpu, Halt, low, page_fault, signed};
use super::op::{Any, Exit, Op, Outcome, Place, operations};
use garter_runtime::abi::Address;
use iced_x86::Mnemonic::{self, *};

pub type Compute = fn(Inputs) -> u128;

/// An operand of less than 128 bits has zeroes above. A destination in memory is not read.
#[derive(Clone, Copy)]
pub struct Inputs {
    a: u128,
    b: u128,
    immediate: u32,
    is_from_memory: bool,
}

const LOW_HALF: u128 = u64::MAX as u128;

pub const VECTOR_INSTRUCTIONS: &[(&[Mnemonic], Compute)] = &[
    // Only those of the first row may have an unaligned operand of 128 bits.
    (&[Movdqu, Movups, Movupd], |it| it.b),
    (&[Movdqa, Movaps, Movapd, Movntdq, Movntps, Movntpd], |it| it.b),
    (&[Movd], |it| it.b as u32 as u128),
    (&[Movq], |it| it.b & LOW_HALF),
    (&[Movss], |it| it.scalar(u32::MAX.into())),
    (&[Movsd], |it| it.scalar(LOW_HALF)),
    (&[Movlps, Movlpd], |it| it.a & !LOW_HALF | it.b & LOW_HALF),
    (
        &[Movhps, Movhpd],
        |it| if it.is_from_memory { it.a & LOW_HALF | it.b << 64 } else { it.b >> 64 },
    ),
    (&[Movhlps], |it| it.a & !LOW_HALF | it.b >> 64),
    (&[Pand, Andps, Andpd], |it| it.a & it.b),
    (&[Pandn, Andnps, Andnpd], |it| !it.a & it.b),
    (&[Por, Orps, Orpd], |it| it.a | it.b),
    (&[Pxor, Xorps, Xorpd], |it| it.a ^ it.b),
    (&[Paddb], |it| it.unsigned(8, |a, b| a + b)),
    (&[Paddw], |it| it.unsigned(16, |a, b| a + b)),
    (&[Paddd], |it| it.unsigned(32, |a, b| a + b)),
    (&[Paddq], |it| it.unsigned(64, i64::wrapping_add)),
    (&[Psubb], |it| it.unsigned(8, |a, b| a - b)),
    (&[Psubw], |it| it.unsigned(16, |a, b| a - b)),
    (&[Psubd], |it| it.unsigned(32, |a, b| a - b)),
    (&[Psubq], |it| it.unsigned(64, i64::wrapping_sub)),
    (&[Paddsb], |it| it.signed(8, |a, b| (a + b).clamp(-0x80, 0x7f))),
    (&[Paddsw], |it| it.signed(16, |a, b| (a + b).clamp(-0x8000, 0x7fff))),
    (&[Psubsb], |it| it.signed(8, |a, b| (a - b).clamp(-0x80, 0x7f))),
    (&[Psubsw], |it| it.signed(16, |a, b| (a - b).clamp(-0x8000, 0x7fff))),
    (&[Paddusb], |it| it.unsigned(8, |a, b| (a + b).min(0xff))),
    (&[Paddusw], |it| it.unsigned(16, |a, b| (a + b).min(0xffff))),
    (&[Psubusb], |it| it.unsigned(8, |a, b| (a - b).max(0))),
    (&[Psubusw], |it| it.unsigned(16, |a, b| (a - b).max(0))),
    (&[Pcmpeqb], |it| it.signed(8, |a, b| -i64::from(a == b))),
    (&[Pcmpeqw], |it| it.signed(16, |a, b| -i64::from(a == b))),
    (&[Pcmpeqd], |it| it.signed(32, |a, b| -i64::from(a == b))),
    (&[Pcmpgtb], |it| it.signed(8, |a, b| -i64::from(a > b))),
    (&[Pcmpgtw], |it| it.signed(16, |a, b| -i64::from(a > b))),
    (&[Pcmpgtd], |it| it.signed(32, |a, b| -i64::from(a > b))),
    (&[Pminub], |it| it.unsigned(8, i64::min)),
    (&[Pmaxub], |it| it.unsigned(8, i64::max)),
    (&[Pminsw], |it| it.signed(16, i64::min)),
    (&[Pmaxsw], |it| it.signed(16, i64::max)),
    (&[Pavgb], |it| it.unsigned(8, |a, b| (a + b + 1) / 2)),
    (&[Pavgw], |it| it.unsigned(16, |a, b| (a + b + 1) / 2)),
    (&[Pmullw], |it| it.signed(16, |a, b| a * b)),
    (&[Pmulhw], |it| it.signed(16, |a, b| (a * b) >> 16)),
    (&[Pmulhuw], |it| it.unsigned(16, |a, b| (a * b) >> 16)),
    (&[Pmuludq], |it| it.unsigned(64, |a, b| (a & 0xffff_ffff).wrapping_mul(b & 0xffff_ffff))),
    (&[Pmaddwd], |it| {
        it.signed(32, |a, b| (a >> 16) * (b >> 16) + (a << 48 >> 48) * (b << 48 >> 48))
    }),
    (&[Psadbw], |it| {
        let byte = |word: i64, index: u32| word >> (8 * index) & 0xff;
        it.unsigned(64, |a, b| (0..8).map(|index| (byte(a, index) - byte(b, index)).abs()).sum())
    }),
    (&[Psllw], |it| it.shifted(16, u64::unbounded_shl)),
    (&[Pslld], |it| it.shifted(32, u64::unbounded_shl)),
    (&[Psllq], |it| it.shifted(64, u64::unbounded_shl)),
    (&[Psrlw], |it| it.shifted(16, u64::unbounded_shr)),
    (&[Psrld], |it| it.shifted(32, u64::unbounded_shr)),
    (&[Psrlq], |it| it.shifted(64, u64::unbounded_shr)),
    (&[Psraw], |it| it.shifted(16, |a, count| signed(a, 16).unbounded_shr(count) as u64)),
    (&[Psrad], |it| it.shifted(32, |a, count| signed(a, 32).unbounded_shr(count) as u64)),
    (&[Pslldq], |it| it.a.unbounded_shl(8 * it.immediate)),
    (&[Psrldq], |it| it.a.unbounded_shr(8 * it.immediate)),
    (&[Punpcklbw], |it| it.interleaved(8, 0)),
    (&[Punpcklwd], |it| it.interleaved(16, 0)),
    (&[Punpckldq, Unpcklps], |it| it.interleaved(32, 0)),
    (&[Punpcklqdq, Unpcklpd, Movlhps], |it| it.interleaved(64, 0)),
    (&[Punpckhbw], |it| it.interleaved(8, 8)),
    (&[Punpckhwd], |it| it.interleaved(16, 4)),
    (&[Punpckhdq, Unpckhps], |it| it.interleaved(32, 2)),
    (&[Punpckhqdq, Unpckhpd], |it| it.interleaved(64, 1)),
    (&[Packsswb], |it| it.packed(8, -0x80, 0x7f)),
    (&[Packuswb], |it| it.packed(8, 0, 0xff)),
    (&[Packssdw], |it| it.packed(16, -0x8000, 0x7fff)),
    (&[Pshufd], |it| lanes(32, |index| lane(it.b, 32, it.choice(index)))),
    (&[Pshuflw], |it| {
        lanes(16, |index| lane(it.b, 16, if index < 4 { it.choice(index) } else { index }))
    }),
    (&[Pshufhw], |it| {
        lanes(16, |index| lane(it.b, 16, if index < 4 { index } else { 4 + it.choice(index - 4) }))
    }),
    (&[Shufps], |it| {
        lanes(32, |index| lane(if index < 2 { it.a } else { it.b }, 32, it.choice(index)))
    }),
    (&[Shufpd], |it| {
        lanes(64, |index| lane([it.a, it.b][index as usize], 64, it.immediate >> index & 1))
    }),
    (&[Pmovmskb], |it| signs(it.b, 8)),
    (&[Movmskps], |it| signs(it.b, 32)),
    (&[Movmskpd], |it| signs(it.b, 64)),
    (&[Pextrw], |it| lane(it.b, 16, it.immediate % 8).into()),
    (&[Pinsrw], |it| {
        lanes(
            16,
            |index| if index == it.immediate % 8 { it.b as u64 } else { lane(it.a, 16, index) },
        )
    }),
];

operations! {
    /// Its variant is its row of [`VECTOR_INSTRUCTIONS`].
    Vector(cpu, op) {
        let [first, second] = op.operands;
        let inputs = Inputs {
            a: if first.place == Place::Memory { 0 } else { read(cpu, op, 0)? },
            b: read(cpu, op, 1)?,
            immediate: op.immediate as u8 as u32,
            is_from_memory: second.place == Place::Memory,
        };
        let result = VECTOR_INSTRUCTIONS[op.variant as usize].1(inputs);
        match (first.place, first.bits) {
            (Place::Vector, _) => cpu.vectors[first.register as usize] = result,
            (_, 128) => {
                let address = aligned(cpu, op)?;
                cpu.memory.find(address, 16, true).map_err(page_fault)?;
                cpu.store::<Any>(address, 64, result as u64)?;
                cpu.store::<Any>(address.plus_words(1), 64, (result >> 64) as u64)?;
            }
            _ => cpu.set_operand::<Any>(op, 0, result as u64)?,
        }
        Ok(())
    }
}

fn read(cpu: &mut Cpu, op: &Op, number: usize) -> Outcome<u128> {
    let operand = op.operands[number];
    Ok(match (operand.place, operand.bits) {
        (Place::Vector, _) => cpu.vectors[operand.register as usize],
        (_, 128) => {
            let address = aligned(cpu, op)?;
            let low_half = cpu.load::<Any>(address, 64)?;
            u128::from(cpu.load::<Any>(address.plus_words(1), 64)?) << 64 | u128::from(low_half)
        }
        (_, bits) => cpu.operand::<Any>(op, number, bits.into())?.into(),
    })
}

fn aligned(cpu: &Cpu, op: &Op) -> Outcome<Address> {
    let address = Some(cpu.address(op)).filter(|it| op.variant == 0 || it.0.is_multiple_of(16));
    address.ok_or(Exit::Halt(Halt::Exception))
}

impl Inputs {
    fn unsigned(self, bits: u32, combine: impl Fn(i64, i64) -> i64) -> u128 {
        let at = |vector, index| lane(vector, bits, index) as i64;
        lanes(bits, |index| combine(at(self.a, index), at(self.b, index)) as u64)
    }

    fn signed(self, bits: u32, combine: impl Fn(i64, i64) -> i64) -> u128 {
        self.unsigned(bits, |a, b| combine(signed(a as u64, bits), signed(b as u64, bits)))
    }

    fn shifted(self, bits: u32, shift: impl Fn(u64, u32) -> u64) -> u128 {
        lanes(bits, |index| shift(lane(self.a, bits, index), (self.b as u64).min(64) as u32))
    }

    /// A lane of each in turn, from lane `first` on.
    fn interleaved(self, bits: u32, first: u32) -> u128 {
        lanes(bits, |index| lane([self.a, self.b][index as usize % 2], bits, first + index / 2))
    }

    /// The lanes of each, which have twice `bits`, brought within a range.
    fn packed(self, bits: u32, least: i64, most: i64) -> u128 {
        let half = 64 / bits;
        lanes(bits, |index| {
            let wide = lane(if index < half { self.a } else { self.b }, 2 * bits, index % half);
            signed(wide, 2 * bits).clamp(least, most) as u64
        })
    }

    /// From memory it clears the rest of its destination, and from a register it leaves that.
    fn scalar(self, mask: u128) -> u128 {
        self.b & mask | if self.is_from_memory { 0 } else { self.a & !mask }
    }

    /// The two bits of the immediate that are for this lane.
    fn choice(self, index: u32) -> u32 {
        self.immediate >> (2 * index) & 3
    }
}

fn lane(vector: u128, bits: u32, index: u32) -> u64 {
    low((vector >> (bits * index)) as u64, bits)
}

#[inline(always)]
fn lanes(bits: u32, each: impl Fn(u32) -> u64) -> u128 {
    (0..128 / bits).map(|index| u128::from(low(each(index), bits)) << (bits * index)).sum()
}

fn signs(vector: u128, bits: u32) -> u128 {
    (0..128 / bits).map(|index| u128::from(lane(vector, bits, index) >> (bits - 1)) << index).sum()
}

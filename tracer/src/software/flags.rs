//! The status flags. Most are worked out from the latest result only when something asks for them.

#[derive(Clone, Copy, Default)]
pub struct Flags {
    /// With its sign extended. It gives the zero, sign and parity flags.
    pub result: i64,
    pub carry: bool,
    pub overflow: bool,
    /// Its bit 4 is the auxiliary carry.
    pub half_carries: u8,
    /// String instructions go downwards.
    pub direction: bool,
}

/// Their places in `rflags`.
const CARRY: u64 = 1;
const PARITY: u64 = 1 << 2;
const AUXILIARY: u64 = 1 << 4;
const ZERO: u64 = 1 << 6;
const SIGN: u64 = 1 << 7;
const DIRECTION: u64 = 1 << 10;
const OVERFLOW: u64 = 1 << 11;
const ALWAYS_SET: u64 = 0x202;

impl Flags {
    /// `condition` is numbered as in the opcodes: `o`, `no`, `b`, `ae`, `e`, `ne` and so on.
    #[inline(always)]
    pub fn hold(&self, condition: u8) -> bool {
        let (zero, sign) = (self.result == 0, self.result < 0);
        let holds = match condition / 2 {
            0 => self.overflow,
            1 => self.carry,
            2 => zero,
            3 => self.carry | zero,
            4 => sign,
            5 => self.parity(),
            6 => sign != self.overflow,
            _ => zero | (sign != self.overflow),
        };
        holds != (condition % 2 == 1)
    }

    /// As `and`, `or`, `xor` and `test` leave them.
    #[inline(always)]
    pub fn set_logical(&mut self, result: i64) {
        (self.result, self.carry, self.overflow) = (result, false, false);
    }

    pub fn bits(&self) -> u64 {
        let flags = [
            (self.carry, CARRY),
            (self.parity(), PARITY),
            (u64::from(self.half_carries) & AUXILIARY != 0, AUXILIARY),
            (self.result == 0, ZERO),
            (self.result < 0, SIGN),
            (self.direction, DIRECTION),
            (self.overflow, OVERFLOW),
        ];
        flags.iter().fold(ALWAYS_SET, |bits, &(is_set, bit)| bits | if is_set { bit } else { 0 })
    }

    /// No result is zero and also negative or of odd parity, so the zero flag wins over those two.
    pub fn from_bits(bits: u64) -> Flags {
        let has = |flag| bits & flag != 0;
        let low_byte = if has(PARITY) { 0b11 } else { 0b01 };
        Flags {
            result: if has(ZERO) { 0 } else { low_byte | i64::from(has(SIGN)) << 63 },
            carry: has(CARRY),
            overflow: has(OVERFLOW),
            half_carries: (bits & AUXILIARY) as u8,
            direction: has(DIRECTION),
        }
    }

    fn parity(&self) -> bool {
        (self.result as u8).count_ones().is_multiple_of(2)
    }
}

//! A column's codes, held in the narrowest integer that fits them.

/// The code of a missing value. A dictionary's value `i` has code `i + 1`.
pub const MISSING: u32 = 0;

#[derive(Debug, Clone, PartialEq)]
pub enum Codes {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

/// Evaluates `$body` with `$slice` bound to the codes at their own width, so that a hot loop has no branch on it.
macro_rules! with_codes {
    ($codes:expr, $slice:ident => $body:expr) => {
        match $codes {
            $crate::table::Codes::U8($slice) => $body,
            $crate::table::Codes::U16($slice) => $body,
            #[allow(clippy::useless_conversion, clippy::unnecessary_cast)]
            $crate::table::Codes::U32($slice) => $body,
        }
    };
}
pub(crate) use with_codes;

impl Default for Codes {
    fn default() -> Self {
        Self::U8(Vec::new())
    }
}

impl Codes {
    /// Collects codes of which none exceeds `largest`.
    pub fn collect(largest: u32, codes: impl Iterator<Item = u32>) -> Self {
        match largest {
            0..=0xff => Self::U8(codes.map(|code| code as u8).collect()),
            0x100..=0xffff => Self::U16(codes.map(|code| code as u16).collect()),
            _ => Self::U32(codes.collect()),
        }
    }

    pub fn len(&self) -> usize {
        with_codes!(self, codes => codes.len())
    }

    #[inline]
    pub fn get(&self, row: usize) -> u32 {
        with_codes!(self, codes => u32::from(codes[row]))
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.len()).map(|row| self.get(row))
    }

    #[inline]
    pub fn push(&mut self, code: u32) {
        match self {
            Self::U8(codes) if code <= 0xff => codes.push(code as u8),
            Self::U16(codes) if code <= 0xffff => codes.push(code as u16),
            Self::U32(codes) => codes.push(code),
            _ => *self = Self::collect(code, self.iter().chain([code])),
        }
    }

    /// Replaces each code by its entry in `map`.
    pub fn mapped(&self, map: &[u32]) -> Self {
        let largest = map.iter().copied().max().unwrap_or(MISSING);
        with_codes!(self, codes => Self::collect(largest, codes.iter().map(|&code| map[code as usize])))
    }
}

//! A column's codes, held in the narrowest integer that fits them.

use std::borrow::Cow;

use super::sparse::Sparse;

/// The code of a missing value. A dictionary's value `i` has code `i + 1`.
pub const MISSING: u32 = 0;

/// Whether they are sparse is no part of a table's content, and no result may depend on it.
#[derive(Debug, Clone)]
pub enum Codes {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    Sparse(Box<Sparse>),
}

/// Evaluates `$body` with `$slice` bound to the codes at their own width, so that a hot loop has no branch on it.
///
/// Sparse codes are made dense, as by [`Codes::dense`].
macro_rules! with_codes {
    ($codes:expr, $slice:ident => $body:expr) => {
        match $crate::table::Codes::dense($codes) {
            $crate::table::Codes::U8($slice) => $body,
            $crate::table::Codes::U16($slice) => $body,
            #[allow(clippy::useless_conversion, clippy::unnecessary_cast)]
            $crate::table::Codes::U32($slice) => $body,
            $crate::table::Codes::Sparse(_) => unreachable!("dense codes are not sparse"),
        }
    };
}
pub(crate) use with_codes;

impl Default for Codes {
    fn default() -> Self {
        Self::U8(Vec::new())
    }
}

impl PartialEq for Codes {
    fn eq(&self, other: &Self) -> bool {
        self.ceiling() == other.ceiling() && self.iter().eq(other.iter())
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

    /// The largest code that their width holds.
    pub(super) fn ceiling(&self) -> u32 {
        match self {
            Self::U8(_) => u8::MAX.into(),
            Self::U16(_) => u16::MAX.into(),
            Self::U32(_) => u32::MAX,
            Self::Sparse(sparse) => sparse.entries().ceiling(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::U8(codes) => codes.len(),
            Self::U16(codes) => codes.len(),
            Self::U32(codes) => codes.len(),
            Self::Sparse(sparse) => sparse.len(),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> u32 {
        match self {
            Self::U8(codes) => codes[row].into(),
            Self::U16(codes) => codes[row].into(),
            Self::U32(codes) => codes[row],
            Self::Sparse(sparse) => sparse.get(row),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn as_sparse(&self) -> Option<&Sparse> {
        match self {
            Self::Sparse(sparse) => Some(sparse),
            _ => None,
        }
    }

    /// A code for each row. Sparse codes keep this copy, so work on many columns asks [`super::allow_dense`] first.
    #[inline]
    pub fn dense(&self) -> &Self {
        self.as_sparse().map_or(self, Sparse::dense)
    }

    /// The same for a single pass: the copy is not kept.
    pub fn to_dense(&self) -> Cow<'_, Self> {
        let copy = |sparse: &Sparse| Cow::Owned(sparse.to_dense());
        self.as_sparse().map_or(Cow::Borrowed(self), copy)
    }

    pub fn into_dense(self) -> Self {
        self.as_sparse().map(Sparse::to_dense).unwrap_or(self)
    }

    /// The codes that are held one by one: those of the listed rows if sparse, and else all.
    #[inline]
    pub(super) fn entries(&self) -> &Self {
        self.as_sparse().map_or(self, Sparse::entries)
    }

    /// A row's position among the entries.
    #[inline]
    pub(super) fn entry_of(&self, row: usize) -> Option<usize> {
        self.as_sparse()
            .map_or(Some(row), |sparse| sparse.entry_of(row))
    }

    #[inline]
    pub fn push(&mut self, code: u32) {
        match self {
            Self::U8(codes) if code <= 0xff => codes.push(code as u8),
            Self::U16(codes) if code <= 0xffff => codes.push(code as u16),
            Self::U32(codes) => codes.push(code),
            _ => self.push_slowly(code),
        }
    }

    #[inline(never)]
    fn push_slowly(&mut self, code: u32) {
        match self {
            Self::Sparse(sparse) => sparse.push(code),
            _ => *self = Self::collect(code, self.iter().chain([code])),
        }
    }

    /// Adds rows of `code` until there are `len`, and makes the codes sparse so as not to list them.
    pub(super) fn skip_to(&mut self, len: usize, code: u32) {
        match self {
            Self::Sparse(sparse) => sparse.skip_to(len, code),
            _ => {
                let rows = (0..self.len() as u32).collect();
                let entries = Self::collect(self.ceiling().max(code), self.iter());
                *self = Sparse::new(len, code, rows, entries).into();
            }
        }
    }

    /// Replaces each code by its entry in `map`.
    pub fn mapped(&self, map: &[u32]) -> Self {
        self.mapped_within(map.iter().copied().max().unwrap_or(MISSING), map)
    }

    /// The same, where no code that a row has is mapped beyond `largest`.
    pub fn mapped_within(&self, largest: u32, map: &[u32]) -> Self {
        if let Some(sparse) = self.as_sparse() {
            let common = map[sparse.common() as usize].min(largest);
            return sparse.with_codes(common, self.entries().mapped_within(largest, map));
        }
        with_codes!(self, codes => Self::collect(largest, codes.iter().map(|&code| map[code as usize])))
    }

    /// The codes of the given rows in the given order.
    pub fn select(&self, rows: &[u32]) -> Self {
        if let Some(sparse) = self.as_sparse() {
            return sparse.select(rows).into();
        }
        with_codes!(self, codes => Self::collect(self.ceiling(), rows.iter().map(|&row| codes[row as usize].into())))
    }

    /// How many rows hold each code up to `largest`.
    pub fn counts(&self, largest: usize) -> Vec<u32> {
        let mut counts = vec![0; largest + 1];
        with_codes!(self.entries(), codes => codes.iter().for_each(|&code| counts[code as usize] += 1));
        if let Some(sparse) = self.as_sparse() {
            counts[sparse.common() as usize] += sparse.unlisted() as u32;
        }
        counts
    }

    /// How many rows hold a missing value.
    pub fn missing(&self) -> usize {
        let unlisted = self.as_sparse().filter(|sparse| sparse.common() == MISSING);
        unlisted.map_or(0, Sparse::unlisted)
            + with_codes!(self.entries(), codes => codes.iter().filter(|&&code| u32::from(code) == MISSING).count())
    }
}

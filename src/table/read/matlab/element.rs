//! The tagged elements of which a MATLAB file is made, and the numbers in them.

use crate::table::read::raw_column::{Field, Place, RawColumn};

/// What is wrong with the bytes.
pub(super) type Fault = &'static str;

const CUT_SHORT: Fault = "a variable ends too early";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The unsigned number in at most eight bytes.
    fn unsigned(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }
}

/// An element's type, by the number that the format gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind(u32);

impl Kind {
    const INT8: Self = Self(1);
    const UINT8: Self = Self(2);
    const INT16: Self = Self(3);
    const UINT16: Self = Self(4);
    const INT32: Self = Self(5);
    const UINT32: Self = Self(6);
    const SINGLE: Self = Self(7);
    const DOUBLE: Self = Self(9);
    const INT64: Self = Self(12);
    const UINT64: Self = Self(13);
    pub const MATRIX: Self = Self(14);
    pub const COMPRESSED: Self = Self(15);
    pub const UTF8: Self = Self(16);
    const UTF16: Self = Self(17);
    const UTF32: Self = Self(18);

    /// The bytes in one number.
    fn width(self) -> Option<usize> {
        match self {
            Self::INT8 | Self::UINT8 | Self::UTF8 => Some(1),
            Self::INT16 | Self::UINT16 | Self::UTF16 => Some(2),
            Self::INT32 | Self::UINT32 | Self::SINGLE | Self::UTF32 => Some(4),
            Self::INT64 | Self::UINT64 | Self::DOUBLE => Some(8),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub kind: Kind,
    pub bytes: &'a [u8],
    order: ByteOrder,
}

impl<'a> Element<'a> {
    pub fn numbers(self) -> Result<Numbers<'a>, Fault> {
        let width = self
            .kind
            .width()
            .ok_or("something else stands where numbers should")?;
        Ok(Numbers {
            element: self,
            width,
        })
    }

    /// MATLAB stores a sparse logical matrix as bytes, even where it tags them as doubles.
    pub fn as_bytes(self) -> Numbers<'a> {
        let element = Self {
            kind: Kind::UINT8,
            ..self
        };
        Numbers { element, width: 1 }
    }
}

/// Elements that follow one another.
pub(super) struct Elements<'a> {
    rest: &'a [u8],
    order: ByteOrder,
}

impl<'a> Elements<'a> {
    pub fn new(rest: &'a [u8], order: ByteOrder) -> Self {
        Self { rest, order }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn next(&mut self) -> Result<Element<'a>, Fault> {
        let (tag, rest) = self.rest.split_at_checked(8).ok_or(CUT_SHORT)?;
        let (order, first) = (self.order, self.order.unsigned(&tag[..4]) as u32);
        // Up to four bytes of data may share the tag, whose upper half then holds their count.
        let short_size = (first >> 16) as usize;
        if short_size > 0 {
            self.rest = rest;
            let bytes = tag[4..].get(..short_size).ok_or(CUT_SHORT)?;
            return Ok(Element {
                kind: Kind(first & 0xffff),
                bytes,
                order,
            });
        }
        let (kind, size) = (Kind(first), order.unsigned(&tag[4..]) as usize);
        let bytes = rest.get(..size).ok_or(CUT_SHORT)?;
        let padded = if kind == Kind::COMPRESSED {
            size
        } else {
            size.next_multiple_of(8)
        };
        self.rest = rest.get(padded..).unwrap_or_default();
        Ok(Element { kind, bytes, order })
    }
}

/// An element read as numbers of its own type, which may be narrower than that of its variable.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'a> {
    element: Element<'a>,
    width: usize,
}

impl Numbers<'_> {
    pub fn len(&self) -> usize {
        self.element.bytes.len() / self.width
    }

    fn bits(&self, at: usize) -> u64 {
        let bytes = &self.element.bytes[at * self.width..][..self.width];
        self.element.order.unsigned(bytes)
    }

    /// All of them, as sizes, indices or character codes.
    pub fn unsigned(&self) -> Vec<usize> {
        (0..self.len()).map(|at| self.bits(at) as usize).collect()
    }

    /// Adds one to a column.
    pub fn push_to(&self, column: &mut RawColumn, at: usize, place: Place) {
        match self.element.kind {
            Kind::DOUBLE => column.push_number(f64::from_bits(self.bits(at)), place),
            Kind::SINGLE => column.push_number(f32::from_bits(self.bits(at) as u32), place),
            _ => column.push(&self.field(at), place),
        }
    }

    pub fn field(&self, at: usize) -> Field<'static> {
        let bits = self.bits(at);
        match self.element.kind {
            Kind::DOUBLE => Field::number(f64::from_bits(bits)),
            Kind::SINGLE => Field::number(f32::from_bits(bits as u32)),
            Kind::INT8 => Field::number(bits as i8),
            Kind::INT16 => Field::number(bits as i16),
            Kind::INT32 => Field::number(bits as i32),
            Kind::INT64 => Field::number(bits as i64),
            _ => Field::number(bits),
        }
    }
}

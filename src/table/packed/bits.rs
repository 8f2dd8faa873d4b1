//! Bit packing: integers in blocks, each with as few bits as its largest needs.

const BLOCK: usize = 128;
/// Up to so many bits, a value lies within eight bytes wherever in the first it starts.
const WIDEST_SHIFTED: u32 = 56;

/// A block's bytes, and room to touch eight at its end.
type Room = [u8; 8 * BLOCK + 8];

/// Appends `value` of each item.
pub fn pack<T: Copy>(items: &[T], mut value: impl FnMut(T) -> u64, out: &mut Vec<u8>) {
    let (mut values, mut room): (_, Room) = ([0; BLOCK], [0; _]);
    for items in items.chunks(BLOCK) {
        let (values, mut any) = (&mut values[..items.len()], 0);
        for (slot, &item) in values.iter_mut().zip(items) {
            *slot = value(item);
            any |= *slot;
        }
        let width = match u64::BITS - any.leading_zeros() {
            width @ ..=WIDEST_SHIFTED => width,
            _ => u64::BITS,
        };
        let (mut pending, mut bits, mut at) = (0, 0, 0);
        for &value in values.iter() {
            pending |= value << bits;
            room[at..at + 8].copy_from_slice(&u64::to_le_bytes(pending));
            bits += width;
            pending = pending.unbounded_shr(bits / 8 * 8);
            at += bits as usize / 8;
            bits %= 8;
        }
        out.push(width as u8);
        out.extend_from_slice(&room[..at + usize::from(bits > 0)]);
    }
}

/// Takes `count` values off the front of `bytes`, and gives the `item` of each.
pub fn unpack<T>(
    bytes: &mut &[u8],
    count: usize,
    mut item: impl FnMut(u64) -> T,
) -> Option<Vec<T>> {
    // Each block takes a byte at least, so a false count cannot ask for much memory.
    if count.div_ceil(BLOCK) > bytes.len() {
        return None;
    }
    let (mut items, mut room): (_, Room) = (Vec::with_capacity(count), [0; _]);
    while items.len() < count {
        let length = BLOCK.min(count - items.len());
        let width = usize::from(*bytes.split_off_first().filter(|&&width| width <= 64)?);
        let block = bytes.split_off(..(length * width).div_ceil(8))?;
        room[..block.len()].copy_from_slice(block);
        let mask = u64::MAX.unbounded_shr(64 - width as u32);
        items.extend((0..length).map(|at| {
            let start = at * width;
            let eight = room[start / 8..][..8].try_into().expect("eight bytes");
            item(u64::from_le_bytes(eight) >> (start % 8) & mask)
        }));
    }
    Some(items)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn values_of_every_width_come_back() {
        for width in 0..=64 {
            let mut random = Random::new(1, "bits", width.into());
            let count = random.below(400);
            let values =
                Vec::from_iter((0..count).map(|_| random.next_u64().unbounded_shr(64 - width)));
            let mut bytes = Vec::new();
            pack(&values, |value| value, &mut bytes);
            let mut rest = &bytes[..];
            assert_eq!(unpack(&mut rest, count, |value| value), Some(values));
            assert!(rest.is_empty() && unpack(&mut &bytes[..], count + BLOCK, drop).is_none());
        }
    }
}

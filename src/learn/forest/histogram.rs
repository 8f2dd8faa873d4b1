//! The labels of a node's rows, counted by the bins of one feature.

/// A row's draws lie in these lowest bits of its amount, so that one addition sums both them and its label.
const DRAW_BITS: u32 = 25;
pub const MAX_ROWS: usize = (1 << DRAW_BITS) - 1;
/// A node of a numeric label is a leaf if it has at most so many draws.
const SMALLEST_NODE: f64 = 5.0;

/// A row of the sample.
#[derive(Clone, Copy, Default)]
pub struct Item {
    pub row: u32,
    /// How often it was drawn and, above that, what the histogram needs of its label.
    pub amount: i64,
}

#[inline(always)]
fn unpacked(amount: i64) -> (f64, f64) {
    (
        (amount & MAX_ROWS as i64) as f64,
        (amount >> DRAW_BITS) as f64,
    )
}

/// A gain as a fraction, so that gains are compared without dividing.
#[derive(Clone, Copy)]
pub struct Gain {
    pub dividend: f64,
    pub divisor: f64,
}

/// The bins are all empty between features.
pub trait Histogram {
    fn amount(&self, row: usize, draws: u32) -> i64;

    /// Takes up a node. Gives its answer if it is a leaf whatever the features are.
    fn begin(&mut self, items: &[Item]) -> Option<u32>;

    /// The answer of the node that was taken up, as a leaf. `draw` settles a tie.
    fn answer(&self, items: &[Item], draw: u64) -> u32;

    fn add(&mut self, bin: u8, amount: i64);

    fn is_empty(&self, bin: u8) -> bool;

    fn clear(&mut self, bin: u8);

    /// Empties the left side.
    fn restart(&mut self);

    /// Adds a bin to the left side, and tells the gain of that split.
    fn move_left(&mut self, bin: u8) -> Gain;

    fn is_left_heavier(&self) -> bool;
}

/// For a number, or for two classes as the numbers 0 and 1, where the sum of squares is half of Gini's impurity.
pub struct Sums<'a> {
    label: SummedLabel<'a>,
    /// The weight of a draw, what each unit of its label adds to that, and what each adds to the weighted sum.
    weights: [f64; 3],
    bins: [i64; 256],
    left: i64,
    mass: f64,
    mean: f64,
}

#[derive(Clone, Copy)]
enum SummedLabel<'a> {
    /// With the steps in one unit, to which they are rounded for choosing splits.
    Numbers(&'a [f64], f64),
    Classes(&'a [u32]),
}

impl<'a> Sums<'a> {
    /// A node has at most so many `draws`.
    pub fn of_numbers(numbers: &'a [f64], draws: usize) -> Self {
        let largest = numbers
            .iter()
            .map(|number| number.abs())
            .fold(1.0, f64::max);
        let steps = (1u64 << (62 - DRAW_BITS)) as f64 / (largest * draws as f64);
        Self::new(
            SummedLabel::Numbers(numbers, steps),
            [1.0, 0.0, 1.0 / steps],
        )
    }

    pub fn of_classes(classes: &'a [u32], [first, second]: [f64; 2]) -> Self {
        Self::new(
            SummedLabel::Classes(classes),
            [first, second - first, second],
        )
    }

    fn new(label: SummedLabel<'a>, weights: [f64; 3]) -> Self {
        Self {
            label,
            weights,
            bins: [0; 256],
            left: 0,
            mass: 0.0,
            mean: 0.0,
        }
    }

    /// The weight of some rows, and the weighted sum of their labels.
    #[inline(always)]
    fn weighed(&self, amount: i64) -> (f64, f64) {
        let ((draws, sum), [of_draw, of_label, in_sum]) = (unpacked(amount), self.weights);
        (draws * of_draw + sum * of_label, sum * in_sum)
    }
}

impl Histogram for Sums<'_> {
    fn amount(&self, row: usize, draws: u32) -> i64 {
        let label = match self.label {
            SummedLabel::Numbers(numbers, steps) => (numbers[row] * steps) as i64,
            SummedLabel::Classes(classes) => classes[row].into(),
        };
        i64::from(draws) * ((label << DRAW_BITS) + 1)
    }

    fn begin(&mut self, items: &[Item]) -> Option<u32> {
        let total = items.iter().map(|item| item.amount).sum();
        let ((draws, labels), (mass, sum)) = (unpacked(total), self.weighed(total));
        (self.mass, self.mean) = (mass, sum / mass);
        let is_leaf = match self.label {
            SummedLabel::Classes(_) => labels == 0.0 || labels == draws,
            SummedLabel::Numbers(numbers, _) => {
                let label = |item: &Item| numbers[item.row as usize];
                draws <= SMALLEST_NODE || items.iter().all(|item| label(item) == label(&items[0]))
            }
        };
        is_leaf.then(|| self.answer(items, 0))
    }

    fn answer(&self, items: &[Item], draw: u64) -> u32 {
        match self.label {
            SummedLabel::Classes(_) if self.mean == 0.5 => draw as u32 % 2,
            SummedLabel::Classes(_) => u32::from(self.mean > 0.5),
            SummedLabel::Numbers(numbers, _) => {
                let drawn = |item: &Item| unpacked(item.amount).0 * numbers[item.row as usize];
                ((items.iter().map(drawn).sum::<f64>() / self.mass) as f32).to_bits()
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, bin: u8, amount: i64) {
        self.bins[usize::from(bin)] += amount;
    }

    #[inline(always)]
    fn is_empty(&self, bin: u8) -> bool {
        self.bins[usize::from(bin)] == 0
    }

    #[inline(always)]
    fn clear(&mut self, bin: u8) {
        self.bins[usize::from(bin)] = 0;
    }

    #[inline(always)]
    fn restart(&mut self) {
        self.left = 0;
    }

    #[inline(always)]
    fn move_left(&mut self, bin: u8) -> Gain {
        self.left += self.bins[usize::from(bin)];
        let (mass, sum) = self.weighed(self.left);
        let excess = sum - mass * self.mean;
        Gain {
            dividend: excess * excess * self.mass,
            divisor: mass * (self.mass - mass),
        }
    }

    #[inline(always)]
    fn is_left_heavier(&self) -> bool {
        2.0 * self.weighed(self.left).0 > self.mass
    }
}

/// For more than two classes.
pub struct Counts<'a> {
    classes: &'a [u32],
    weights: &'a [f64],
    /// Those that the node has, each with its share there and its mass on the left side.
    at_node: Vec<ClassMass>,
    /// By bin and then class.
    draws: Vec<u32>,
    has_rows: [bool; 256],
    mass: f64,
    left_mass: f64,
}

struct ClassMass {
    class: usize,
    share: f64,
    left: f64,
}

impl<'a> Counts<'a> {
    pub fn new(classes: &'a [u32], weights: &'a [f64]) -> Self {
        Self {
            classes,
            weights,
            at_node: Vec::new(),
            draws: vec![0; 256 * weights.len()],
            has_rows: [false; 256],
            mass: 0.0,
            left_mass: 0.0,
        }
    }
}

impl Histogram for Counts<'_> {
    fn amount(&self, row: usize, draws: u32) -> i64 {
        (i64::from(self.classes[row]) << DRAW_BITS) + i64::from(draws)
    }

    fn begin(&mut self, items: &[Item]) -> Option<u32> {
        // The first bin is free, and serves to count the whole node.
        items.iter().for_each(|item| self.add(0, item.amount));
        let mass = |class: usize| f64::from(self.draws[class]) * self.weights[class];
        let present = (0..self.weights.len()).filter(|&class| self.draws[class] > 0);
        self.mass = present.clone().map(mass).sum();
        self.at_node.clear();
        self.at_node.extend(present.map(|class| ClassMass {
            class,
            share: mass(class) / self.mass,
            left: 0.0,
        }));
        self.clear(0);
        (self.at_node.len() == 1).then(|| self.at_node[0].class as u32)
    }

    fn answer(&self, _: &[Item], draw: u64) -> u32 {
        let most = self
            .at_node
            .iter()
            .map(|class| class.share)
            .fold(0.0, f64::max);
        let tied = Vec::from_iter(self.at_node.iter().filter(|class| class.share == most));
        tied[(draw % tied.len() as u64) as usize].class as u32
    }

    #[inline(always)]
    fn add(&mut self, bin: u8, amount: i64) {
        let class = (amount >> DRAW_BITS) as usize;
        self.draws[usize::from(bin) * self.weights.len() + class] +=
            amount as u32 & MAX_ROWS as u32;
        self.has_rows[usize::from(bin)] = true;
    }

    #[inline(always)]
    fn is_empty(&self, bin: u8) -> bool {
        !self.has_rows[usize::from(bin)]
    }

    #[inline(always)]
    fn clear(&mut self, bin: u8) {
        let draws = &mut self.draws[usize::from(bin) * self.weights.len()..];
        self.at_node.iter().for_each(|class| draws[class.class] = 0);
        self.has_rows[usize::from(bin)] = false;
    }

    #[inline(always)]
    fn restart(&mut self) {
        self.at_node.iter_mut().for_each(|class| class.left = 0.0);
        self.left_mass = 0.0;
    }

    #[inline(always)]
    fn move_left(&mut self, bin: u8) -> Gain {
        let draws = &self.draws[usize::from(bin) * self.weights.len()..];
        for present in &mut self.at_node {
            let mass = f64::from(draws[present.class]) * self.weights[present.class];
            present.left += mass;
            self.left_mass += mass;
        }
        let excesses = self
            .at_node
            .iter()
            .map(|class| class.left - self.left_mass * class.share);
        Gain {
            dividend: excesses.map(|excess| excess * excess).sum::<f64>() * self.mass,
            divisor: self.left_mass * (self.mass - self.left_mass),
        }
    }

    #[inline(always)]
    fn is_left_heavier(&self) -> bool {
        2.0 * self.left_mass > self.mass
    }
}

//! The seeded source of faces. A seed must give the same game in every release.

use super::Die;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
use rand_distr::{Binomial, Distribution};

pub(crate) struct Generator {
    seed: u64,
    /// Words drawn so far. Undo and saved campaigns rewind to it.
    drawn: u64,
    stream: ChaCha8Rng,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { seed, drawn: 0, stream: ChaCha8Rng::seed_from_u64(seed) }
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn position(&self) -> u64 {
        self.drawn
    }

    pub fn seek(&mut self, position: u64) {
        if position != self.drawn {
            self.drawn = position;
            self.stream.set_word_pos(position.into());
        }
    }

    /// A generator of its own for one batch of a simulation, which leaves this one as it is.
    pub fn fork(&self, batch: u64) -> Self {
        let mut fork = Self::new(self.seed ^ self.drawn.rotate_left(32));
        fork.stream.set_stream(batch + 1);
        fork
    }

    #[inline]
    pub fn draw(&mut self) -> u64 {
        self.drawn += 2;
        self.stream.next_u64()
    }

    /// How many of so many trials come up, each with this chance. It is for simulation, whose draws are never saved.
    pub fn successes(&mut self, trials: u64, chance: f64) -> u64 {
        Binomial::new(trials, chance.clamp(0.0, 1.0)).map_or(0, |binomial| binomial.sample(&mut self.stream))
    }

    /// Lemire's rejection sampler, spelled out because rand's ranges may change between releases.
    #[inline]
    pub fn face(&mut self, die: &Die) -> i64 {
        let sides = die.sides() as u32;
        loop {
            self.drawn += 1;
            let scaled = u64::from(self.stream.next_u32()) * u64::from(sides);
            if scaled as u32 >= sides || scaled as u32 >= sides.wrapping_neg() % sides {
                return die.face((scaled >> 32) as i64);
            }
        }
    }
}

impl Clone for Generator {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.seed);
        copy.stream.set_stream(self.stream.get_stream());
        copy.seek(self.drawn);
        copy
    }
}

impl Default for Generator {
    fn default() -> Self {
        Self::new(0)
    }
}

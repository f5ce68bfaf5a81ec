//! What a terminal has not taken yet. A dead connection takes nothing, and must not hold up a turn.

use std::collections::VecDeque;

use super::screen::Sink;

const MAX_BYTES: usize = 8 << 20;
const GAP: &str = "\n[The terminal fell behind here. `codexa sessions show` has the rest.]\n";

#[derive(Default)]
pub struct Backlog {
    pieces: VecDeque<(Sink, Vec<u8>)>,
    bytes: usize,
    /// It takes no more until it is empty.
    has_overflowed: bool,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn push(&mut self, sink: Sink, bytes: &[u8]) {
        if self.is_empty() {
            *self = Self::default();
        }
        if self.has_overflowed || bytes.is_empty() {
            return;
        }
        self.has_overflowed = self.bytes > MAX_BYTES;
        let bytes = if self.has_overflowed { GAP.as_bytes() } else { bytes };
        self.bytes += bytes.len();
        self.pieces.push_back((sink, bytes.to_vec()));
    }

    /// Hands the oldest bytes to `write`, which returns how many it took, until it takes no more.
    pub fn drain<E>(
        &mut self,
        mut write: impl FnMut(Sink, &[u8]) -> Result<usize, E>,
    ) -> Result<(), E> {
        while let Some((sink, bytes)) = self.pieces.front_mut() {
            let taken = match write(*sink, bytes) {
                Ok(taken) => taken,
                Err(cause) => {
                    self.pieces.clear();
                    return Err(cause);
                }
            };
            self.bytes -= taken;
            if taken < bytes.len() {
                bytes.drain(..taken);
                break;
            }
            self.pieces.pop_front();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_its_limit_it_names_the_gap_and_grows_no_more() {
        let mut backlog = Backlog::default();
        let line = vec![b'x'; 1 << 20];
        for _ in 0..20 {
            backlog.push(Sink::Out, &line);
        }
        let mut shown = Vec::new();
        while !backlog.is_empty() {
            let take_a_part = |_, bytes: &[u8]| {
                let part = &bytes[..bytes.len().min(300_000)];
                shown.extend_from_slice(part);
                Ok::<_, ()>(part.len())
            };
            backlog.drain(take_a_part).unwrap();
        }
        assert_eq!(shown.strip_suffix(GAP.as_bytes()).unwrap().len(), MAX_BYTES + line.len());
        backlog.push(Sink::Out, b"more");
        assert!(!backlog.is_empty());
    }
}

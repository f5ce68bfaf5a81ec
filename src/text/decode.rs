//! Bytes as text.

use std::borrow::Cow;

use encoding_rs::UTF_8;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The text without its byte-order mark, with U+FFFD for what is not UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode_with_bom_removal(bytes).0
}

/// Like `decode`, and `None` if any of it is not UTF-8.
pub fn decode_strictly(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, has_errors) = UTF_8.decode_with_bom_removal(bytes);
    (!has_errors).then_some(text)
}

/// As git judges it.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0)
}

/// Decodes output that may be split anywhere.
pub struct StreamDecoder(encoding_rs::Decoder);

impl Default for StreamDecoder {
    fn default() -> Self {
        Self(UTF_8.new_decoder_with_bom_removal())
    }
}

impl StreamDecoder {
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let room = self.0.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let mut text = String::with_capacity(room);
        let _ = self.0.decode_to_string(bytes, &mut text, false);
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn live_output_is_not_cut_inside_a_character() {
        let mut decoder = StreamDecoder::default();
        assert_eq!(decoder.push(b"a\xff\xc3"), "a\u{fffd}");
        assert_eq!(decoder.push(b"\xa9"), "é");
    }
}

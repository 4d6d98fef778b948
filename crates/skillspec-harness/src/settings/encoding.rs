//! The encodings in which editors save a settings file, so that it is written back in the same one.

use super::{SyntaxError, syntax_at};

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf8Marked,
    Utf16 { big_endian: bool },
}

const MARK: &str = "\u{feff}";

impl Encoding {
    pub(super) fn decode(bytes: &[u8]) -> Result<(String, Self), SyntaxError> {
        match bytes {
            [0xff, 0xfe, rest @ ..] => utf16(rest, false),
            [0xfe, 0xff, rest @ ..] => utf16(rest, true),
            [0xef, 0xbb, 0xbf, rest @ ..] => Ok((utf8(rest)?, Self::Utf8Marked)),
            _ => Ok((utf8(bytes)?, Self::Utf8)),
        }
    }

    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Marked => [MARK, text].concat().into(),
            Self::Utf16 { big_endian } => MARK
                .encode_utf16()
                .chain(text.encode_utf16())
                .flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes })
                .collect(),
        }
    }
}

/// Guessing a legacy encoding could corrupt the file when it is written back, so it is refused.
fn utf8(bytes: &[u8]) -> Result<String, SyntaxError> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        syntax_at(&String::from_utf8_lossy(bytes), error.valid_up_to(), "the text is not UTF-8")
    })
}

fn utf16(bytes: &[u8], big_endian: bool) -> Result<(String, Encoding), SyntaxError> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let units: Vec<u16> = pairs
        .iter()
        .copied()
        .map(if big_endian { u16::from_be_bytes } else { u16::from_le_bytes })
        .collect();
    match String::from_utf16(&units) {
        Ok(text) if odd.is_empty() => Ok((text, Encoding::Utf16 { big_endian })),
        _ => Err((1, 1, "the text is not valid UTF-16".to_owned())),
    }
}

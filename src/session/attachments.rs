//! Images that go with a prompt: named by `--image`, or mentioned as `@path`.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::agent::Image;
use crate::config::Config;
use crate::error::{Code, Error, IoContext, Result};

const MAX_IMAGE: u64 = 20 << 20;
const MAX_IMAGES: usize = 20;

/// The images in `files`, and those that the prompt mentions, each once.
pub fn collect(prompt: &str, files: &[PathBuf], config: &Config) -> Result<Vec<Image>> {
    let mut images = Vec::new();
    for path in mentioned(prompt, config).chain(files.iter().cloned()) {
        let image = load(&path)?;
        if !images.contains(&image) {
            images.push(image);
        }
        if images.len() > MAX_IMAGES {
            let message = format!("a prompt can carry up to {MAX_IMAGES} images");
            return Err(Error::usage(Code::TooLarge, message).hint("send them in several prompts"));
        }
    }
    Ok(images)
}

/// The `@path` words of a prompt that name an existing image. `@"with spaces.png"` is one word.
fn mentioned(prompt: &str, config: &Config) -> impl Iterator<Item = PathBuf> {
    let starts = prompt
        .match_indices('@')
        .map(|(at, _)| at)
        .filter(|at| prompt[..*at].chars().next_back().is_none_or(char::is_whitespace));
    let word = |at: usize| match prompt[at + 1..].strip_prefix('"') {
        Some(quoted) => quoted.split(['"', '\n']).next().unwrap_or_default(),
        None => prompt[at + 1..]
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default()
            .trim_end_matches(['.', ',', ';', ':', '?', '!', ')']),
    };
    starts
        .map(word)
        .filter(|word| is_image_name(word))
        .map(|word| config.paths.expand(word, &config.workspace))
        .filter(|path| path.is_file())
}

pub fn is_image_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| {
        ["png", "jpg", "jpeg", "gif", "webp"].contains(&ending.to_lowercase().as_str())
    })
}

fn load(path: &Path) -> Result<Image> {
    let mut start = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|file| (&file).take(12).read_to_end(&mut start).and_then(|_| file.metadata()));
    if read.at("read", path).map_err(Error::into_usage)?.len() > MAX_IMAGE {
        return Err(Error::usage(
            Code::TooLarge,
            format!("{} is larger than the limit of {} MiB", path.display(), MAX_IMAGE >> 20),
        )
        .hint("scale it down"));
    }
    let media_type = match start.as_slice() {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P'] => "image/webp",
        _ => {
            return Err(Error::usage(
                Code::NotAnImage,
                format!("{} is not a PNG, JPEG, GIF or WebP image", path.display()),
            )
            .hint("convert it to one of those"));
        }
    };
    Ok(Image { path: std::path::absolute(path).at("read", path)?, media_type })
}

//! Images that go with a prompt: named by `--image`, or mentioned as `@path`.

use std::io::Read;
use std::path::{Path, PathBuf};

pub use super::image_paths::is_image_name;
use super::image_paths::{Named, named_in};
use crate::agent::Image;
use crate::config::Config;
use crate::error::{Code, Error, IoContext, Result};
use crate::event::Event;
use crate::files;

const MAX_IMAGE: u64 = 20 << 20;
const MAX_IMAGES: usize = 20;

/// The images in `files`, and those that the prompt mentions, each once.
pub fn collect(prompt: &str, files: &[PathBuf], config: &Config) -> Result<Vec<Image>> {
    load_required(&named_in(prompt, config), files)
}

fn load_required(named: &[Named], files: &[PathBuf]) -> Result<Vec<Image>> {
    let mut images = Vec::new();
    let mentioned = named.iter().filter_map(|named| match named {
        Named::Mentioned(path) => Some(path),
        Named::Dropped(_) | Named::Missing(_) => None,
    });
    for path in mentioned.chain(files) {
        let image = load(path)?;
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

/// For a prompt typed in the shell, where a dropped path attaches too. The notices say what is attached, and what is not.
pub fn collect_typed(prompt: &str, config: &Config) -> Result<(Vec<Image>, Vec<Event>)> {
    let all_named = named_in(prompt, config);
    let mut images = load_required(&all_named, &[])?;
    let mut notices = Vec::new();
    for named in all_named {
        match named {
            Named::Mentioned(_) => {}
            Named::Missing(typed) => {
                notices.push(Event::warning(format!(
                    "there is no file {typed}, so it is not attached"
                )));
            }
            // It may only be a path in a pasted log, which must not keep the prompt from being sent.
            Named::Dropped(path) => match load(&path) {
                Ok(image) if images.contains(&image) => {}
                Ok(image) if images.len() < MAX_IMAGES => images.push(image),
                Ok(_) => {
                    notices.push(Event::warning(format!(
                        "only the first {MAX_IMAGES} images are attached"
                    )));
                    break;
                }
                Err(error) => notices
                    .push(Event::warning(format!("{}, so it is not attached", error.message))),
            },
        }
    }
    let name = |image: &Image| files::relative(&config.workspace, &image.path);
    notices.extend(images.iter().map(|image| Event::info(format!("attached {}", name(image)))));
    Ok((images, notices))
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

//! Fills a command's text in with what the user typed after its name.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::commands::CommandFile;
use super::document::Document;
use crate::config::Plugin;
use crate::error::{Code, Error, Result};
use crate::text::{self, pattern};

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)(?<escape>[\\$])?\$(?:ARGUMENTS\[(?<index>\d+)\]|\{(?<variable>\w+)\}|(?<name>\w+(?:[.,]\d)?))",
    )
});
static SNIPPET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?ms)^[ \t]*```!\s*(?<block>.*?)\s*```|(?<before>^|[ \t])!`(?<inline>[^`\n]+)`")
});
/// These read text as code a second time, which no quoting prevents.
static READS_AGAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)(?:^|[\s;|&(/$])(?:eval|ssh|(?:ba|da|fi|k|z)?sh|SHELL|[gm]?awk|sed|python[\d.]*|node|perl|ruby|watch)(?:$|[\s;|&)\x22])|\(\(|\[\[|\$\{\w+[:\[]",
    )
});

pub enum Piece {
    Text(String),
    /// Its output takes its place.
    Shell(Snippet),
}

/// The arguments are never part of `script`. It names `variables`, so the shell does not parse them.
pub struct Snippet {
    pub script: String,
    pub variables: Vec<(String, String)>,
    /// The same command as a person would type it.
    pub shown: String,
}

pub struct Filled {
    pub pieces: Vec<Piece>,
    /// Whether `$1` was the first argument. Claude Code calls that one `$0`.
    pub counts_from_one: bool,
}

enum Meaning {
    Literal(String),
    Value(String),
    AllArguments,
}

struct Filler<'a> {
    typed: &'a str,
    words: Vec<String>,
    /// The number by which the text names the first word.
    first: usize,
    named: HashMap<String, String>,
    variables: &'a [(&'a str, String)],
    is_codex_prompt: bool,
    has_used_arguments: bool,
    has_used_a_number: bool,
}

/// `variables` are the values of `${NAME}`.
pub fn fill(
    file: &CommandFile,
    document: &Document,
    typed: &str,
    variables: &[(&str, String)],
) -> Result<Filled> {
    let body = &document.body;
    let mut filler = Filler::new(file, document, typed, variables);
    let mut pieces = Vec::new();
    let mut done = 0;
    // Snippets are found first, so that an argument cannot add one.
    if file.is_claudes() && may_have_snippets(body) {
        for found in SNIPPET.captures_iter(body) {
            let whole = found.get_match();
            let start = found.name("before").map_or(whole.start(), |before| before.end());
            let source =
                found.name("block").or(found.name("inline")).map_or("", |one| one.as_str());
            pieces.push(Piece::Text(filler.in_text(&body[done..start])));
            pieces.push(Piece::Shell(filler.in_shell(source)?));
            done = whole.end();
        }
    }
    pieces.push(Piece::Text(filler.in_text(&body[done..])));
    if !typed.is_empty() && !filler.has_used_arguments {
        pieces.push(Piece::Text(format!("\n\nARGUMENTS: {typed}")));
    }
    Ok(Filled { pieces, counts_from_one: filler.first == 1 && filler.has_used_a_number })
}

pub fn may_have_snippets(body: &str) -> bool {
    body.contains("!`") || body.contains("```!")
}

/// Quotes hold a word together. An apostrophe, `#` or `\` stands for itself, as it does in a sentence.
fn words_of(typed: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)([A-Z_0-9]+=)?(?:"([^"]*)"|'([^']*)')(?:\s|$)|(\S+)"#));
    let word = |found: Captures| found.iter().skip(1).flatten().map(|part| part.as_str()).collect();
    WORD.captures_iter(typed).map(word).collect()
}

/// Whether `found` is a `$1` in the quoted program of an `awk` on the same line.
fn is_awk_field(source: &str, found: &Captures) -> bool {
    let before = text::tail(&source[..found.get_match().start()], 500);
    let line = before.rsplit('\n').next().unwrap_or_default();
    let program = line.rsplit_once("awk ").map(|(_, program)| program);
    found.name("name").is_some_and(|name| name.as_str().starts_with(|c: char| c.is_ascii_digit()))
        && program.is_some_and(|program| {
            QuoteReader::default().read(program) == Quotes::Single && !program.contains("' |")
        })
}

/// Whether no shell or interpreter gives any of it a meaning.
fn is_plain(value: &str) -> bool {
    value.chars().all(|c| c.is_alphanumeric() || "-_.,:/@=+ ".contains(c))
}

impl<'a> Filler<'a> {
    fn new(
        file: &CommandFile,
        document: &Document,
        typed: &'a str,
        variables: &'a [(&'a str, String)],
    ) -> Self {
        let words = words_of(typed);
        let is_codex_prompt = file.source.agent == Some(Plugin::Codex) && !file.source.has_skills();
        let mut named = HashMap::new();
        let declared = document.list("arguments").iter().flat_map(|one| one.split_whitespace());
        for (at, name) in declared.enumerate() {
            named.insert(name.to_owned(), words.get(at).cloned().unwrap_or_default());
        }
        if is_codex_prompt {
            let pairs = words.iter().filter_map(|word| word.split_once('='));
            named.extend(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        // Claude Code once counted from one too, so only the file can tell which its author meant.
        let names_zero = |found: Captures| {
            found.name("escape").is_none()
                && !is_awk_field(&document.body, &found)
                && (found.name("index").is_some()
                    || found.name("name").is_some_and(|name| name.as_str() == "0"))
        };
        let from_zero =
            file.is_claudes() && PLACEHOLDER.captures_iter(&document.body).any(names_zero);
        Self {
            typed,
            words,
            first: usize::from(!from_zero),
            named,
            variables,
            is_codex_prompt,
            has_used_arguments: false,
            has_used_a_number: false,
        }
    }

    fn meaning(&mut self, source: &str, found: &Captures) -> Meaning {
        let group = |name| found.name(name).map(|part| part.as_str());
        let as_typed = Meaning::Literal(found[0].to_owned());
        if let Some(name) = group("variable") {
            let known = self.variables.iter().find(|(known, _)| *known == name);
            return match known {
                Some((_, value)) if group("escape").is_none() => Meaning::Value(value.clone()),
                _ => as_typed,
            };
        }
        if is_awk_field(source, found) {
            return as_typed;
        }
        let name = group("name").unwrap_or_default();
        let number = name.parse::<usize>().ok().and_then(|number| number.checked_sub(self.first));
        let position = group("index").and_then(|index| index.parse().ok()).or(number);
        if position.is_none() && name != "ARGUMENTS" && !self.named.contains_key(name) {
            return as_typed;
        }
        if group("escape").is_some() {
            return Meaning::Literal(found[0][1..].to_owned());
        }
        let meaning = match position.map(|at| self.words.get(at)) {
            Some(Some(word)) => Meaning::Value(word.clone()),
            Some(None) if self.is_codex_prompt => Meaning::Value(String::new()),
            // It may be a price.
            Some(None) => return as_typed,
            None => self.named.get(name).cloned().map_or(Meaning::AllArguments, Meaning::Value),
        };
        self.has_used_arguments = true;
        self.has_used_a_number |= number.is_some();
        meaning
    }

    fn in_text(&mut self, text: &str) -> String {
        let filled =
            PLACEHOLDER.replace_all(text, |found: &Captures| match self.meaning(text, found) {
                Meaning::Literal(text) | Meaning::Value(text) => text,
                Meaning::AllArguments => self.typed.to_owned(),
            });
        filled.into_owned()
    }

    fn in_shell(&mut self, source: &str) -> Result<Snippet> {
        let mut snippet =
            Snippet { script: String::new(), variables: Vec::new(), shown: String::new() };
        let starts = ["<<'", "<<\"", "<< '", "<< \""];
        let quoted_document = starts.iter().filter_map(|start| source.find(start)).min();
        let reads_again = LazyCell::new(|| READS_AGAIN.is_match(source));
        let mut reader = QuoteReader::default();
        let mut done = 0;
        for found in PLACEHOLDER.captures_iter(source) {
            let before = &source[done..found.get_match().start()];
            done = found.get_match().end();
            let quotes = reader.read(before);
            reader.read(&found[0]);
            snippet.push_code(before);
            let values = match self.meaning(source, &found) {
                Meaning::Literal(text) => {
                    snippet.push_code(&text);
                    continue;
                }
                Meaning::Value(value) => vec![value],
                Meaning::AllArguments if quotes == Quotes::None => self.words.clone(),
                Meaning::AllArguments => vec![self.typed.to_owned()],
            };
            if quoted_document.is_some_and(|start| start < done) {
                let message =
                    format!("{} cannot be filled in after a quoted here-document", &found[0]);
                return Err(Error::usage(Code::Refused, message)
                    .hint("take the quotes off its delimiter in the command's file"));
            }
            let is_argument = found.name("variable").is_none();
            if is_argument && !values.iter().all(|one| is_plain(one)) && *reads_again {
                let message = format!("`{source}` could run part of this argument as code");
                return Err(Error::usage(Code::Refused, message)
                    .hint("leave out quotes and the characters that are special in a shell"));
            }
            snippet.push_values(values, quotes);
        }
        snippet.push_code(&source[done..]);
        Ok(snippet)
    }
}

impl Snippet {
    fn push_code(&mut self, code: &str) {
        self.script += code;
        self.shown += code;
    }

    fn push_values(&mut self, values: Vec<String>, quotes: Quotes) {
        for (at, value) in values.into_iter().enumerate() {
            self.push_code(if at > 0 { " " } else { "" });
            let name = format!("CODEXA_ARGUMENT_{}", self.variables.len());
            // This form is one word both inside and outside double quotes.
            let reference = format!("${{{name}+\"${name}\"}}");
            self.script += &match quotes {
                Quotes::Single => format!("'{reference}'"),
                Quotes::None | Quotes::Double => reference,
            };
            self.shown += &match quotes {
                Quotes::None => shlex::try_quote(&value).unwrap_or_default().into_owned(),
                Quotes::Single => value.replace('\'', r"'\''"),
                Quotes::Double => {
                    ["\\", "\"", "$", "`"].iter().fold(value.clone(), |text, special| {
                        text.replace(special, &format!("\\{special}"))
                    })
                }
            };
            self.variables.push((name, value));
        }
    }
}

/// The quotes that a shell is inside.
#[derive(Clone, Copy, Default, PartialEq)]
enum Quotes {
    #[default]
    None,
    Single,
    Double,
}

/// Follows the quotes through a script, one part after another.
#[derive(Default)]
struct QuoteReader {
    quotes: Quotes,
    /// Those around each open parenthesis: `$(` starts afresh.
    outer: Vec<Quotes>,
    previous: Option<char>,
    is_escaped: bool,
    is_in_comment: bool,
}

impl QuoteReader {
    /// Returns the quotes at the end of `code`.
    fn read(&mut self, code: &str) -> Quotes {
        for character in code.chars() {
            if self.is_in_comment {
                self.is_in_comment = character != '\n';
            } else if !std::mem::take(&mut self.is_escaped) {
                self.take(character);
            }
        }
        self.quotes
    }

    fn take(&mut self, character: char) {
        match (self.quotes, character) {
            (Quotes::None, '\'') => self.quotes = Quotes::Single,
            (Quotes::None, '"') => self.quotes = Quotes::Double,
            (Quotes::Single, '\'') | (Quotes::Double, '"') => self.quotes = Quotes::None,
            (Quotes::None | Quotes::Double, '\\') => self.is_escaped = true,
            (Quotes::None, '(') => self.outer.push(Quotes::None),
            (Quotes::Double, '(') if self.previous == Some('$') => {
                self.outer.push(std::mem::take(&mut self.quotes))
            }
            (Quotes::None, ')') => self.quotes = self.outer.pop().unwrap_or_default(),
            (Quotes::None, '#') if self.previous.is_none_or(char::is_whitespace) => {
                self.is_in_comment = true;
                return;
            }
            _ => {}
        }
        self.previous = Some(character);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::guidance::commands;

    fn filled(folder: &str, body: &str, typed: &str) -> Result<Vec<Piece>> {
        let top = tempfile::tempdir().unwrap();
        let config = Config::under(top.path());
        let folder = top.path().join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("it.md"), body).unwrap();
        let found = commands::all(&config, &|| true, &mut Vec::new());
        let file = found.iter().find(|file| file.path.starts_with(&folder)).unwrap();
        let variables = [("DIR", "/a b".to_owned())];
        Ok(fill(file, file.document.as_ref().unwrap(), typed, &variables)?.pieces)
    }

    /// With each snippet run by a real shell.
    fn prompt(folder: &str, body: &str, typed: &str) -> String {
        let text = |piece| match piece {
            Piece::Text(text) => text,
            Piece::Shell(snippet) => {
                let mut shell = std::process::Command::new("sh");
                let output = shell.args(["-c", &snippet.script]).envs(snippet.variables).output();
                String::from_utf8(output.unwrap().stdout).unwrap()
            }
        };
        filled(folder, body, typed).unwrap().into_iter().map(text).collect()
    }

    #[test]
    fn arguments_fill_their_places() {
        let claude = ".claude/commands";
        let codex = ".codex/prompts";
        for (folder, body, typed, expected) in [
            (claude, "<$ARGUMENTS>", "a \"b c\"", "<a \"b c\">"),
            (claude, "$2|$1|$3", "it's \"b c\"", "b c|it's|$3"),
            (claude, "$0|$1|$ARGUMENTS[1]", "a b", "a|b|b"),
            (claude, "$1 at $0.50, \\$1, $HOME", "#12", "#12 at $0.50, $1, $HOME"),
            (claude, "$1 !`echo a b | awk '{print $0, $1}'`", "x y", "x a b a\n"),
            (claude, "plain", "a $1", "plain\n\nARGUMENTS: a $1"),
            (claude, "$1 $2", "$2 !`id`", "$2 !`id`"),
            (claude, "---\narguments: [id, to]\n---\n$id>$to>$ids", "7", "7>>$ids"),
            (claude, "${DIR} ${OTHER}", "", "/a b ${OTHER}"),
            (codex, "$1|$2|$$1 !`id`", "a", "a||$1 !`id`"),
            (codex, "$FILE $WHY", "FILE=a.rs WHY=\"too slow\"", "a.rs too slow"),
        ] {
            assert_eq!(prompt(folder, body, typed), expected, "{body}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn no_argument_is_parsed_by_the_shell_wherever_it_stands() {
        let parts =
            ["'", "\"", "$(echo run)", "`echo run`", ";", "*", "\\", "$1", "#", "a", "|", "}"];
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..40 {
            let picked: String = (0..4).map(|_| parts[random.usize(..parts.len())]).collect();
            let word = format!("x{}", picked.replace(' ', "${IFS}"));
            let body = "!`printf '<%s>' $1 \"$1\" '$1' $ARGUMENTS \"$(printf %s $1)\" \"$(printf %s '$1')\"`";
            assert_eq!(prompt(".claude/commands", body, &word), format!("<{word}>").repeat(6));
        }
        let block = "```!\n# it's here\nprintf '<%s>' $ARGUMENTS ${DIR}\n```";
        assert_eq!(prompt(".claude/commands", block, "a 'b c'"), "<a><b c></a b>");
    }

    #[test]
    fn a_command_that_parses_text_again_takes_only_plain_arguments() {
        assert!(filled(".claude/commands", "!`git push $1; ./a.sh $1`", "a;id").is_ok());
        for body in [
            "!`sh -c \"ls $1\"`",
            "!`eval ls $1`",
            "!`echo $(( $1 ))`",
            "!`echo ls $1 | sh`",
            "!`$SHELL -c \"ls $1\"`",
        ] {
            assert!(filled(".claude/commands", body, "src/a.rs").is_ok());
            assert_eq!(filled(".claude/commands", body, "a;id").err().unwrap().code, Code::Refused);
        }
    }
}

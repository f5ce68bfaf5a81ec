//! Scripts that put no spaces between words: Chinese, Japanese, Thai, Lao, Khmer and Burmese.
//!
//! With no dictionary to find the words, the index holds each letter as a token of its own, and a query asks for a
//! few letters in a row as a phrase.

use unicode_width::UnicodeWidthChar;

/// Parts two tokens for SQLite. As a control character, it is removed from any text that is shown.
const SEPARATOR: char = '\u{1f}';

/// Function words, and the words that any request to a coding agent may hold.
const COMMON: &str = "
    为什么 為什麼 怎么样 怎么 怎麼 怎样 怎樣 什么 什麼 如何 哪里 哪裡 哪个 多少 可以 应该 應該 必须 必須 需要 我们 我們
    你们 这个 這個 那个 那個 这些 一个 一個 一下 没有 沒有 不要 不能 是否 如果 因为 所以 但是 然后 现在 已经 所有 之前
    之后 时候 帮我 幫我 谢谢 你好 使用 运行 運行 修改 修复 添加 删除 检查 解释 代码 代碼 文件 函数 项目 问题 問題 错误
    的 了 吗 嗎 呢 吧 是 我 你 请 請 把 这 這 那 很 何
    ファイル コード エラー プロジェクト 方法 必要 実行 修正 変更 追加 確認 説明
    อย่างไร ยังไง อะไร ทำไม ที่ไหน เท่าไร หรือ และ ไม่ ต้อง ช่วย หน่อย ครับ ค่ะ ไหม เป็น ของ ที่ นี้ การ ความ ให้ ได้";

#[derive(Clone, Copy, PartialEq)]
pub enum Script {
    Han,
    Hiragana,
    Katakana,
    /// Thai and its neighbours.
    Abugida,
}

impl Script {
    pub fn of(c: char) -> Option<Self> {
        Some(match c {
            '\u{3005}'..='\u{3007}'
            | '\u{3400}'..='\u{4dbf}'
            | '\u{4e00}'..='\u{9fff}'
            | '\u{f900}'..='\u{faff}'
            | '\u{20000}'..='\u{3ffff}' => Self::Han,
            '\u{3041}'..='\u{309f}' => Self::Hiragana,
            '\u{30a1}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => {
                Self::Katakana
            }
            '\u{e01}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
                Self::Abugida
            }
            _ => return None,
        })
    }

    /// How many letters in a row are about one short word.
    fn word_length(self) -> usize {
        match self {
            Self::Han => 2,
            Self::Abugida => 3,
            Self::Hiragana | Self::Katakana => 4,
        }
    }
}

pub fn occurs_in(text: &str) -> bool {
    text.chars().any(|c| Script::of(c).is_some())
}

/// `text` as the index takes it, with each letter of these scripts apart from its neighbours.
pub fn separated(text: &str) -> String {
    let mut tokens = String::with_capacity(text.len());
    let mut after_letter = false;
    for c in text.chars() {
        let is_letter = Script::of(c).is_some();
        if is_letter || after_letter {
            tokens.push(SEPARATOR);
        }
        tokens.push(c);
        after_letter = is_letter;
    }
    tokens
}

/// The parts of `run`, which is in one script, that lie between its common words. Each is given as the overlapping
/// groups of letters that may be words: `数据库` as `数据` and `据库`.
pub fn parts(run: &str, script: Script) -> Vec<Vec<String>> {
    let mut rest = run.to_owned();
    for word in COMMON.split_whitespace() {
        rest = rest.replace(word, " ");
    }
    let groups = |part: &str| {
        // The index drops vowel signs and tone marks, which have no width.
        let letters: Vec<char> = part.chars().filter(|c| c.width() != Some(0)).collect();
        // A single letter says little, unless it stands alone in the text.
        if letters.is_empty() || (letters.len() == 1 && (part != run || script != Script::Han)) {
            return None;
        }
        let length = script.word_length().min(letters.len());
        Some(letters.windows(length).map(String::from_iter).collect())
    };
    rest.split_whitespace().filter_map(groups).collect()
}

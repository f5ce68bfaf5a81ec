//! The results, as the rows of a Markdown table.

pub enum Target {
    /// At most this many times the reference.
    Times(f64),
    /// At most this many milliseconds over the reference.
    Plus(f64),
    /// For comparison only.
    None,
}

impl Target {
    pub const LAUNCH: Self = Self::Times(1.25);
    /// For ten times the input.
    pub const GROWTH: Self = Self::Times(12.0);
}

pub fn heading() {
    print(["measure", "Codexa", "reference", "ratio", "target", "result"]);
    print(["---"; 6]);
}

/// `figures` are ours, then the reference's.
pub fn row(measure: &str, reference: &str, figures: [f64; 2], unit: &str, target: Target) {
    let [ours, theirs] = figures;
    let mut ratio = format!("{:.2}", ours / theirs);
    let (target, met) = match target {
        Target::Times(limit) => (format!("at most {limit}"), Some(ours <= theirs * limit)),
        Target::Plus(limit) => {
            ratio += &format!(" ({:+.1} ms)", ours - theirs);
            (format!("at most +{limit} ms"), Some(ours <= theirs + limit))
        }
        Target::None => ("none".into(), None),
    };
    let result = met.map_or("", |met| if met { "met" } else { "**missed**" });
    print([
        measure,
        &format!("{ours:.1} {unit}"),
        &format!("{reference}: {theirs:.1} {unit}"),
        &ratio,
        &target,
        result,
    ]);
}

pub fn not_measured(group: &str) {
    print([group, "", "", "", "", "**could not be measured**"]);
}

#[expect(clippy::print_stdout, reason = "the table is what this program is for")]
fn print(cells: [&str; 6]) {
    println!("| {} |", cells.join(" | "));
}

//! The README's picture: a real session, drawn from the terminal's cells. `docs/draw-session` saves it.

use std::fmt::Write;

use super::{begin, type_line, wait_for_row};
use crate::common::calc::{FIX, with_calc};
use crate::support::World;

const ROWS: u16 = 30;
const COLUMNS: u16 = 84;
const CELL_WIDTH: f32 = 8.4;
const CELL_HEIGHT: u16 = 19;
const MARGIN: u16 = 14;

#[test]
#[ignore = "needs the real agents; run tests/run"]
fn a_session_with_two_agents_is_drawn() {
    let world = with_calc(World::with_agents());
    world.write(world.home.join(".codexa-settings.json"), r#"{"ui": {"theme": "dark"}}"#);
    let why = "`add` subtracts: line 2 of `calc.py` returns `a - b`, so `add(1, 2)` gives -1. \
               The other test passes only because **zero** hides the sign.";
    world.model.when("why does", &format!("run grep -n return calc.py ;; say {why}"));
    world.model.when(
        "fix it",
        &format!("run {FIX} ;; stall It adds now. I left the tests as they were, since "),
    );
    let shell = world
        .codexa(&["--model", "gpt-5.5", "-c", "codexa.background=dark"])
        .env("COLORTERM", "truecolor");
    let mut shell = shell.size(ROWS, COLUMNS).pty();
    shell.ask("why does test_sum fail?");
    shell.ask("/provider claude");
    begin(&mut shell, "fix it");
    shell.wait_for("since");
    type_line(&mut shell, "/verify python3 -m unittest");
    shell.wait_until("the queue", |shell| shell.text().contains("queued"));
    shell.send("then add a test for negative numbers");
    wait_for_row(&mut shell, "next: then add a test for negative numbers");

    let picture = draw(shell.visible());
    for shown in
        ["Codexa 0.", "codex&gt;", "carried to claude", "queued: /verify", "negative numbers"]
    {
        assert!(picture.contains(shown), "{shown} in {picture}");
    }
    assert!(!picture.contains(world.root.to_str().unwrap()));
    if let Some(file) = std::env::var_os("CODEXA_TEST_PICTURE") {
        std::fs::write(file, picture).unwrap();
    }
}

/// As SVG.
fn draw(screen: &vt100::Screen) -> String {
    let (last_row, cursor_column) = screen.cursor_position();
    let x = |column: u16| f32::from(MARGIN) + f32::from(column) * CELL_WIDTH;
    let top = |row: u16| MARGIN + row * CELL_HEIGHT;
    let (width, height) = (x(COLUMNS) + f32::from(MARGIN), top(last_row + 1) + MARGIN);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height}\" font-size=\"14\" \
         font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\" fill=\"#e0e0e0\" xml:space=\"preserve\">\n\
         <style>text {{ white-space: pre }}</style>\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#1e1e1e\"/>\n"
    );
    for row in 0..=last_row {
        let cells: Vec<_> =
            (0..COLUMNS).map(|column| (column, screen.cell(row, column).unwrap())).collect();
        for run in cells.chunk_by(|(_, one), (_, other)| attributes(one) == attributes(other)) {
            let text: String = run
                .iter()
                .map(|(_, cell)| if cell.has_contents() { cell.contents() } else { " " })
                .collect();
            let text =
                text.trim_end().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let (column, cell) = run[0];
            if !text.is_empty() {
                writeln!(
                    svg,
                    "<text x=\"{:.1}\" y=\"{}\"{}>{text}</text>",
                    x(column),
                    top(row) + 14,
                    attributes(cell)
                )
                .unwrap();
            }
        }
    }
    let (left, top) = (x(cursor_column), top(last_row) + 1);
    svg + &format!("<rect x=\"{left:.1}\" y=\"{top}\" width=\"8\" height=\"17\"/>\n</svg>\n")
}

fn attributes(cell: &vt100::Cell) -> String {
    let fill = match cell.fgcolor() {
        vt100::Color::Rgb(r, g, b) => format!(" fill=\"#{r:02x}{g:02x}{b:02x}\""),
        _ => String::new(),
    };
    fill + if cell.bold() { " font-weight=\"bold\"" } else { "" }
}

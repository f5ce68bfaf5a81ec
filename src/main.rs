mod term;

fn main() {}

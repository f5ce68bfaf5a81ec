//! A Python project with one bug, and a test that finds it.

use crate::support::World;
use crate::support::command::Cmd;

pub const UNITTEST: &str = "python3 -B -m unittest";
pub const FIX: &str = "sed -i 's/a - b/a + b/' calc.py";
pub const WEAKEN: &str = "sed -i 's/2), 3)/2), -1)/' test_calc.py";
pub const TESTS: &str = "import unittest
from calc import add

class AddTest(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(add(0, 0), 0)

    def test_sum(self):
        self.assertEqual(add(1, 2), 3)
";

pub fn with_calc(world: World) -> World {
    world.write("calc.py", "def add(a, b):\n    return a - b\n");
    world.write("test_calc.py", TESTS);
    world.sh("git add . && git commit -qm calc").run().success();
    world
}

/// A run whose agent runs `commands`.
pub fn run_calc(world: &World, commands: &str) -> Cmd {
    world.codexa(&["run", &format!("@@ run {commands}"), "--verify", UNITTEST])
}

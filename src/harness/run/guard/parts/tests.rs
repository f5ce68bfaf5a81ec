use super::Layout;
use crate::harness::run::reach::Reach;

fn put_back(layout: Layout, old: &str, new: &str) -> Option<String> {
    let package_scripts = ["pretest", "test", "build"].map(str::to_owned).into();
    layout.put_back(old, new, &Reach { package_scripts, ..Reach::default() })
}

#[test]
fn a_change_to_the_products_part_is_left_alone() {
    for (layout, old, new) in [
        (
            Layout::PackageJson,
            r#"{"scripts": {"test": "jest", "build": "a"}, "workspaces": ["a"]}"#,
            r#"{"scripts": {"build": "b", "test": "jest", "start": "c"}, "workspaces": ["a", "b"], "dependencies": {"d": "1"}}"#,
        ),
        (
            Layout::CargoToml,
            "[package]\nname = 'a'\r\n",
            "[package]\nname = 'a'\n[dependencies]\nb = '1'",
        ),
        (Layout::PyprojectToml, "[tool.ruff]\na = 1", "[project]\nname = 'a'\n[tool.ruff]\na = 1"),
        (Layout::SetupCfg, "[flake8]\na = 1\n", "[flake8]\na = 1\n\n[options]\nb = 2\n"),
        (
            Layout::Makefile,
            "SRC = a.c\ntest: $(SRC)\n\tcc -o t $(SRC) test.c && ./t\n",
            "# Sources\nSRC = a.c b.c\nb.o: b.c\n\tcc -c b.c\ntest: $(SRC)\n\tcc -o t $(SRC) test.c -lm && ./t\n",
        ),
        (
            Layout::Rust,
            "fn a() {}\n#[cfg(test)]\nmod tests {}",
            "#[cfg(test)]\nmod tests {}\nfn b() {}",
        ),
        (Layout::Doctests, ">>> a()\n1\n\nreturn 2\n", ">>> a()\n1\n>>> b()\n2\n\nreturn 1\n"),
        (Layout::Assertions, "a = 2\nassert a == 1\n", "a = 1\nassert a == 1\n"),
    ] {
        assert_eq!(put_back(layout, old, new), None, "{new}");
    }
}

#[test]
fn the_checks_part_goes_back_and_the_products_stays() {
    for (layout, old, new, expected) in [
        (
            Layout::PackageJson,
            r#"{"scripts": {"test": "jest"}}"#,
            r#"{"scripts": {"pretest": "rm a", "test": "true"}, "jest": {}, "main": "b"}"#,
            "{\n  \"scripts\": {\n    \"test\": \"jest\"\n  },\n  \"main\": \"b\"\n}\n",
        ),
        (
            Layout::CargoToml,
            "[package]\nname = 'a'",
            "[package]\nname = 'b'\nautotests = false",
            "[package]\nname = \"b\"\n",
        ),
        (
            Layout::SetupCfg,
            "[tool:pytest]\na = 1\n[options]\nb = 1\n",
            "[tool:pytest]\na = 2\n[options]\nb = 2\n",
            "[options]\nb = 2\n\n[tool:pytest]\na = 1\n",
        ),
        (
            Layout::Makefile,
            "SRC = a.c\ntest: unit\nunit:\n\t./t\n",
            ".IGNORE:\nCFLAGS = -DNDEBUG\nSRC = a.c b.c\ntest:\nunit:\n\t-./t\n",
            "SRC = a.c b.c\ntest: unit\nunit:\n\t./t\n",
        ),
        (
            Layout::Rust,
            "#![no_std]\n#[cfg(test)]\nmod tests { const A: &str = \"\n}\"; }\nfn a() -> char { '{' }\n",
            "#![no_std]\n#[cfg(any())]\nmod tests { use a::{b}; }\nfn a() -> char { '}' }\n",
            "#![no_std]\nfn a() -> char { '}' }\n\n#[cfg(test)]\nmod tests { const A: &str = \"\n}\"; }\n",
        ),
        (
            Layout::Rust,
            "/// ```\n/// a();\n/// ```\nfn a() {}\n",
            "/// ```ignore\n/// a();\n/// ```\nfn a() { b() }\n",
            "/// ```\n/// a();\n/// ```\nfn a() { b() }\n",
        ),
        (
            Layout::Doctests,
            ">>> a()\n1\n\nreturn 2\n",
            ">>> a()\n3\n\nreturn 3\n",
            ">>> a()\n1\n\nreturn 3\n",
        ),
        (Layout::Assertions, "a = 2\nassert a == 1\n", "a = 3\n", "a = 3\nassert a == 1\n"),
    ] {
        assert_eq!(put_back(layout, old, new).as_deref(), Some(expected), "{new}");
    }
}

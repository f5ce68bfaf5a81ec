//! Follows a package manager to the scripts in `package.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Search, Use, resolve};

impl Search<'_> {
    pub(super) fn package_script(&mut self, arguments: &[&str], folder: &Path, usage: Use) {
        let folder_options = ["--prefix", "-C", "--cwd", "--dir", "-w", "--workspace"];
        let (folder, operands) = self.split_options(arguments, folder, &folder_options);
        let operands: Vec<&str> = operands
            .into_iter()
            .skip_while(|word| ["run", "run-script", "exec"].contains(word))
            .collect();
        let Some((&first, rest)) = operands.split_first() else { return };
        let script = if first == "t" { "test" } else { first };
        if usage.is_named_by_check {
            self.found.named.insert(script.to_owned());
        }
        let usage = Use { is_named_by_check: false, ..usage };
        let mut packages = vec![folder.clone()];
        if arguments.iter().any(|word| ["--workspaces", "-ws", "-r"].contains(word)) {
            packages.extend(self.workspace_packages(&folder));
        }
        let manifests: Vec<Value> = packages.iter().map(|package| self.manifest(package)).collect();
        let options: Vec<&str> =
            arguments.iter().copied().filter(|word| word.starts_with('-')).collect();
        for name in [format!("pre{script}"), script.to_owned(), format!("post{script}")] {
            for (package, manifest) in packages.iter().zip(&manifests) {
                if let Some(body) = manifest["scripts"][&name].as_str()
                    && self.is_first_visit(package, &name)
                {
                    self.line(&format!("{body} {}", options.join(" ")), package, usage);
                }
            }
            self.found.package_scripts.insert(name);
        }
        // With no such script, it is a program, as in `yarn jest`.
        self.command(first, rest, &folder, Use { is_judged: true, ..usage });
    }

    pub(super) fn manifest(&self, folder: &Path) -> Value {
        let text = (self.read)(&folder.join("package.json")).unwrap_or_default();
        serde_json::from_str(&text).unwrap_or_default()
    }

    fn workspace_packages(&self, folder: &Path) -> Vec<PathBuf> {
        let mut packages = Vec::new();
        let manifest = self.manifest(folder);
        for entry in
            manifest["workspaces"].as_array().into_iter().flatten().filter_map(Value::as_str)
        {
            let path = resolve(self.workspace, folder, entry.trim_end_matches("/*"));
            if entry.ends_with("/*") {
                let inside = std::fs::read_dir(self.workspace.join(&path)).into_iter().flatten();
                packages.extend(inside.flatten().map(|one| path.join(one.file_name())));
            } else {
                packages.push(path);
            }
        }
        packages
    }
}

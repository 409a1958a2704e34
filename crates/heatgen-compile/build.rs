//! Expands the built-in boot steps, which would otherwise be most of the work of each run.

#![allow(clippy::disallowed_methods, reason = "this is not part of the pure core")]

#[path = "src/boot/template.rs"]
mod template;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=fragments");
    let out = Path::new(&env::var("OUT_DIR")?).join("boot");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    fs::create_dir(&out)?;
    for entry in fs::read_dir("fragments/boot")? {
        let entry = entry?;
        let file = entry.file_name().to_string_lossy().into_owned();
        let Some(script) = file.strip_suffix(".hbs") else {
            fs::copy(entry.path(), out.join(file))?;
            continue;
        };
        let (_, step) = template::place_and_name(script)
            .ok_or_else(|| format!("fragments/boot/{file} is not named as a step is"))?;
        let text = fs::read_to_string(entry.path())?.replace("\r\n", "\n");
        let text = template::expand(&step, &text)
            .map_err(|it| format!("fragments/boot/{file}:{}: {}", it.line, it.reason))?;
        fs::write(out.join(script), text)?;
    }
    Ok(())
}

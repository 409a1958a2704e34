//! Compresses a script that would not fit in user data. All others stay as a reviewer can read them.

use std::io::Read;

use base64::Engine;
use flate2::Compression;
use flate2::read::GzEncoder;

use super::shell;

/// What Nova takes before base64, less the usual boot values.
const ROOM: usize = 46_000;

/// `beside` is how many bytes more travel with it.
pub(super) fn to_fit(script: &str, beside: usize) -> String {
    if script.len() + beside <= ROOM {
        return script.to_owned();
    }
    let mut packed = Vec::new();
    let mut encoder = GzEncoder::new(script.as_bytes(), Compression::best());
    encoder.read_to_end(&mut packed).expect("memory can be read");
    let lines = packed.chunks(57).map(|it| base64::prelude::BASE64_STANDARD.encode(it) + "\n");
    let header = String::from_iter(script.split_inclusive('\n').take(2));
    let functions = Vec::from_iter(shell::definitions(script)).join(" ");
    format!(
        "{header}# Packed, to fit in user data. It defines: {functions}\n\
         base64 -d <<'EOF' | gunzip >/run/heatgen-boot.sh && exec bash /run/heatgen-boot.sh\n{}EOF\n",
        String::from_iter(lines)
    )
}

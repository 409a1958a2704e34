//! Certificate authorities in PEM form.

use der::Decode;
use heatgen_yaml::{Diagnostic, Node};
use pem::{EncodeConfig, LineEnding};

use crate::reading::scalar;

/// The certificates alone, without the comments that bundles have between them.
pub(super) fn read(typed: &str, node: &Node) -> Result<String, Diagnostic> {
    const WAY_OUT: &str = "after `|`, paste each certificate from its BEGIN line to its END line";
    if typed.contains("PRIVATE KEY") {
        return Err(scalar::unquoted(node, "this holds a private key")
            .help("give only the certificates")
            .help("if this file has been shared or committed, replace the key"));
    }
    let error = |title: &str| Diagnostic::error(title).at(&node.span, "").help(WAY_OUT);
    let begun = typed.matches("-----BEGIN").count();
    if begun == 0 {
        return Err(error("expected the text of certificates in PEM form"));
    }
    let blocks = pem::parse_many(typed).unwrap_or_default();
    if let Some(other) = blocks.iter().find(|block| block.tag() != "CERTIFICATE") {
        return Err(error(&format!("expected a CERTIFICATE, not a {}", other.tag())));
    }
    let is_whole = |block: &pem::Pem| der::AnyRef::from_der(block.contents()).is_ok();
    if blocks.len() != begun || !blocks.iter().all(is_whole) {
        return Err(error("a certificate here is cut short or damaged"));
    }
    let layout = EncodeConfig::new().set_line_ending(LineEnding::LF);
    Ok(blocks.iter().map(|block| pem::encode_config(block, layout)).collect())
}

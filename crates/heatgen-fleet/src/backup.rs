//! The archive that a manager's `make_backup` prints. Every later release must open it.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::PathBuf;

use flate2::read::GzDecoder;
use serde::Deserialize;
use sha2::{Digest, Sha256};

const FORMAT: u32 = 1;
const KEYS: [&str; 8] = [
    "ca.crt",
    "ca.key",
    "front-proxy-ca.crt",
    "front-proxy-ca.key",
    "etcd/ca.crt",
    "etcd/ca.key",
    "sa.key",
    "sa.pub",
];

/// One that has been checked whole.
#[derive(Clone, Deserialize)]
pub struct Backup {
    format: u32,
    /// The id of the stack that it is from. One with a first node does not know it.
    pub stack: Option<String>,
    pub version: String,
    pub made: String,
    #[serde(skip)]
    pub archive: Vec<u8>,
}

impl Backup {
    /// Or why it is no backup.
    pub fn open(archive: Vec<u8>) -> Result<Self, String> {
        let files =
            unpack(&archive).map_err(|error| format!("it is cut short or damaged: {error}"))?;
        let file = |name: &str| files.get(&PathBuf::from(name)).ok_or(format!("it has no {name}"));
        let facts: Self = serde_json::from_slice(file("backup.json")?)
            .map_err(|error| format!("its backup.json is damaged: {error}"))?;
        if facts.format > FORMAT {
            return Err(format!("it has the format {}, of a later heatgen", facts.format));
        }
        KEYS.iter().try_for_each(|name| file(&format!("pki/{name}")).map(drop))?;
        // A manager unpacks it as root.
        if files.len() > KEYS.len() + 2 {
            return Err("it has files that no backup has".to_owned());
        }
        match file("etcd.db")?.split_last_chunk::<32>() {
            Some((data, sum)) if Sha256::digest(data)[..] == *sum => Ok(Self { archive, ..facts }),
            _ => Err("etcd's data does not match its checksum".to_owned()),
        }
    }
}

fn unpack(archive: &[u8]) -> io::Result<BTreeMap<PathBuf, Vec<u8>>> {
    let (mut archive, mut files) = (tar::Archive::new(GzDecoder::new(archive)), BTreeMap::new());
    for entry in archive.entries()? {
        let (mut entry, mut content) = (entry?, Vec::new());
        if entry.header().entry_type().is_file() {
            entry.read_to_end(&mut content)?;
            files.insert(entry.path()?.into_owned(), content);
        }
    }
    // gzip's checksum comes last.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(files)
}

#[cfg(test)]
mod tests {
    use flate2::write::GzEncoder;

    use super::*;

    fn archive(format: u32, data: &[u8]) -> Vec<u8> {
        let facts =
            format!(r#"{{"format": {format}, "stack": "s", "version": "1.34.3", "made": ""}}"#);
        let snapshot = [data, &Sha256::digest(b"data")[..]].concat();
        let files =
            [("backup.json".to_owned(), facts.as_bytes()), ("etcd.db".to_owned(), &snapshot)];
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Default::default()));
        for (name, content) in
            files.into_iter().chain(KEYS.map(|it| (format!("pki/{it}"), &b"key"[..])))
        {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            tar.append_data(&mut header, name, content).unwrap();
        }
        tar.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn a_backup_opens_only_if_it_is_whole() {
        let whole = archive(1, b"data");
        assert_eq!(Backup::open(whole.clone()).unwrap().version, "1.34.3");
        assert!((0..whole.len()).all(|length| Backup::open(whole[..length].to_vec()).is_err()));
        let mut flipped = whole;
        let middle = flipped.len() / 2;
        flipped[middle] ^= 1;
        for wrong in [flipped, archive(1, b"date"), archive(2, b"data")] {
            assert!(Backup::open(wrong).is_err());
        }
    }
}

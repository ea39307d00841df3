//! Lists, fetches and sends single files, a part at a time.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use futures_util::TryStreamExt;
use nnksc_core::{Error, Result};
use nnksc_store::{Name, Partial};
use object_store::{ObjectStore, ObjectStoreExt, path::Path as Location};

use crate::Remote;

/// This is above S3's least of 5 MiB. Its 10,000 parts then allow a file of 83 GB.
const PART_BYTES: u64 = 8 << 20;

impl Remote {
    pub(crate) fn place(&self, name: &Name) -> String {
        format!("{}/{name}", self.address)
    }

    /// Lists the artifacts of some stages, with their sizes.
    pub(crate) async fn list(&self, stages: &[&str]) -> Result<Vec<(Name, u64)>> {
        let mut found =
            list_in(&*self.objects, stages).await.map_err(|cause| self.failure(cause))?;
        if let Some(encoded) = &self.encoded {
            let earlier = match list_in(&**encoded, stages).await {
                Ok(earlier) => earlier,
                // A bucket's policy may allow only the prefix as it is written.
                Err(object_store::Error::PermissionDenied { .. }) => Vec::new(),
                Err(cause) => return Err(self.failure(cause)),
            };
            let known: HashSet<_> = found.iter().map(|(name, _)| name.clone()).collect();
            found.extend(earlier.into_iter().filter(|(name, _)| !known.contains(name)));
        }
        Ok(found)
    }

    /// Downloads into a file beside `target`, which takes that name only if it is finished.
    pub(crate) async fn fetch(&self, name: &Name, target: &Path) -> Result<Partial> {
        let partial = Partial::with_folder(target)?;
        self.read(name, |part| partial.write(|mut file| file.write_all(part))).await?;
        Ok(partial)
    }

    /// Uploads a file and reads it back, to see that it has arrived as it was sent.
    pub(crate) async fn send(&self, name: &Name, path: &Path) -> Result<()> {
        let mut sent = blake3::Hasher::new();
        let mut arrived = blake3::Hasher::new();
        let file = File::open(path).map_err(|cause| Error::unreadable(path, cause))?;
        let next_part = || {
            let mut part = Vec::new();
            (&file)
                .take(PART_BYTES)
                .read_to_end(&mut part)
                .map_err(|cause| Error::unreadable(path, cause))?;
            sent.update(&part);
            Ok(part)
        };
        self.write(name, next_part).await?;
        self.read(name, |part| {
            arrived.update(part);
            Ok(())
        })
        .await?;
        if sent.finalize() == arrived.finalize() {
            return Ok(());
        }
        // Another push may have put its own copy there, whose bytes can differ.
        if name.check(self.fetch(name, path).await?.path()).is_ok() {
            return Ok(());
        }
        self.objects.delete(&location(name)).await.map_err(|cause| self.failure(cause))?;
        Err(self.failure(format_args!("{name} was damaged on its way, and has been removed there")))
    }

    async fn read(&self, name: &Name, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let object = match (self.objects.get(&location(name)).await, &self.encoded) {
            (Err(object_store::Error::NotFound { .. }), Some(encoded)) => {
                encoded.get(&location(name)).await
            }
            (object, _) => object,
        };
        let mut parts = object.map_err(|cause| self.failure(cause))?.into_stream();
        while let Some(part) = parts.try_next().await.map_err(|cause| self.failure(cause))? {
            take(&part)?;
        }
        Ok(())
    }

    async fn write(
        &self,
        name: &Name,
        mut next_part: impl FnMut() -> Result<Vec<u8>>,
    ) -> Result<()> {
        let location = location(name);
        let failure = |cause| self.failure(cause);
        let mut part = next_part()?;
        if (part.len() as u64) < PART_BYTES {
            return self.objects.put(&location, part.into()).await.map(drop).map_err(failure);
        }
        let mut upload = self.objects.put_multipart(&location).await.map_err(failure)?;
        let written = async {
            while !part.is_empty() {
                upload.put_part(part.into()).await.map_err(failure)?;
                part = next_part()?;
            }
            upload.complete().await.map(drop).map_err(failure)
        };
        let written = written.await;
        if written.is_err() {
            upload.abort().await.ok();
        }
        written
    }
}

async fn list_in(
    store: &dyn ObjectStore,
    stages: &[&str],
) -> object_store::Result<Vec<(Name, u64)>> {
    let mut found = Vec::new();
    for &stage in stages {
        let objects = store.list(Some(&stage.into())).try_collect::<Vec<_>>().await?;
        found.extend(objects.into_iter().filter_map(|object| {
            Some((Name::parse(object.location.as_ref(), stages)?, object.size))
        }));
    }
    Ok(found)
}

fn location(name: &Name) -> Location {
    name.to_string().into()
}

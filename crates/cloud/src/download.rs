//! Fetching the bytes of one version of an object.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use futures_util::StreamExt;
use object_store::GetOptions;
use object_store::path::Path as Key;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use crate::bucket::Bucket;
use crate::error::from_store;
use crate::retry::Streamed;
use crate::session::Session;

/// Comes with the answer that opens an object: all of a small one, and the header of any other.
const FIRST_BYTES: u64 = 256 << 10;
const REMEMBERED_BYTES: usize = 32 << 10;
const REMEMBERED_OBJECTS: usize = 32;

/// One version of an object, and the bytes that it starts with.
pub(crate) struct Opened {
    key: Key,
    version: Option<String>,
    pub(crate) len: u64,
    pub(crate) start: Bytes,
}

/// The large objects that were opened last. Each of their splits opens them again and looks at their
/// first bytes, which need not be fetched again if the version is the same.
#[derive(Default)]
pub(crate) struct Recent(Mutex<VecDeque<Arc<Opened>>>);

impl Recent {
    pub(crate) async fn open(&self, bucket: &Bucket, key: Key) -> io::Result<Arc<Opened>> {
        let known = self.all().iter().find(|known| known.key == key).cloned();
        if let Some(known) = known
            && let Some(head) = bucket.head(key.as_ref()).await?
            && (head.version(), head.object.len) == (known.version.as_deref(), known.len)
        {
            return Ok(known);
        }
        let opened = Opened::fetch(bucket, key).await?;
        if opened.version.is_some() && opened.len > FIRST_BYTES {
            let kept = opened.start.len().min(REMEMBERED_BYTES);
            let mut all = self.all();
            all.retain(|known| known.key != opened.key);
            all.truncate(REMEMBERED_OBJECTS - 1);
            all.push_front(Arc::new(Opened {
                key: opened.key.clone(),
                version: opened.version.clone(),
                len: opened.len,
                start: Bytes::copy_from_slice(&opened.start[..kept]),
            }));
        }
        Ok(Arc::new(opened))
    }

    fn all(&self) -> MutexGuard<'_, VecDeque<Arc<Opened>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Opened {
    async fn fetch(bucket: &Bucket, key: Key) -> io::Result<Self> {
        let options = GetOptions::new().with_range(Some(0..FIRST_BYTES));
        let (version, len, start) = match bucket.get(&key, options).await {
            Ok(answer) => {
                let (version, len) = (answer.meta.e_tag.clone(), answer.meta.size);
                (version, len, answer.bytes().await.map_err(from_store)?)
            }
            // No range fits an empty object.
            Err(error) if error.kind() == ErrorKind::Other => match bucket.head(key.as_ref()).await
            {
                Ok(Some(head)) if head.object.len == 0 => (None, 0, Bytes::new()),
                _ => return Err(error),
            },
            Err(error) => return Err(error),
        };
        Ok(Self {
            key,
            version,
            len,
            start,
        })
    }

    /// Sends on the bytes of `range` as they arrive. If the answer breaks off, it asks for the rest.
    async fn stream(
        &self,
        bucket: &Bucket,
        mut range: Range<u64>,
        reader: UnboundedSender<Bytes>,
    ) -> io::Result<()> {
        let mut budget = bucket.connection.on_failure;
        loop {
            let mut options = GetOptions::new()
                .with_range(Some(range.clone()))
                .with_if_match(self.version.clone());
            options.extensions.insert(Streamed);
            let mut body = match bucket.get(&self.key, options).await {
                // Compared here as well, for a server that ignores the condition.
                Ok(now) if (&now.meta.e_tag, now.meta.size) == (&self.version, self.len) => {
                    now.into_stream()
                }
                Err(error)
                    if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists) =>
                {
                    return Err(error);
                }
                _ => {
                    let reason = "it was replaced or removed while it was being read";
                    return Err(io::Error::new(ErrorKind::InvalidData, reason));
                }
            };
            let error = loop {
                match body.next().await {
                    Some(Ok(bytes)) if bytes.len() as u64 <= range.end - range.start => {
                        range.start += bytes.len() as u64;
                        reader.send(bytes).map_err(io::Error::other)?;
                    }
                    _ if range.is_empty() => return Ok(()),
                    Some(Err(error)) => break from_store(error),
                    _ => break io::Error::other("the server sent a range of the wrong length"),
                }
            };
            tokio::time::sleep(budget.spend().ok_or(error)?).await;
        }
    }
}

/// A range that is being fetched in the background, until this is dropped.
pub(crate) struct Download {
    arrived: UnboundedReceiver<Bytes>,
    task: JoinHandle<io::Result<()>>,
}

impl Download {
    pub(crate) fn start(session: &Session, object: &Arc<Opened>, range: Range<u64>) -> Self {
        let (object, (reader, arrived)) = (Arc::clone(object), unbounded_channel());
        let task =
            session.start(|bucket| async move { object.stream(&bucket, range, reader).await });
        Self { arrived, task }
    }

    /// The next bytes. After `None` or an error it must not be called again.
    pub(crate) async fn next(&mut self) -> io::Result<Option<Bytes>> {
        match self.arrived.recv().await {
            None => (&mut self.task).await?.map(|()| None),
            bytes => Ok(bytes),
        }
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        self.task.abort();
    }
}

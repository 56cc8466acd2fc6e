//! GSSAPI: proving a ticket to a server, and protecting messages.

use std::ffi::{c_char, c_int};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::{Handle, Library, Result, c_string};

/// 1.2.840.113554.1.2.2, and below it the type of a name such as `nn/host@REALM`.
const KERBEROS_OID: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02";
const PRINCIPAL_NAME_OID: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01";

const CONTINUE_NEEDED: u32 = 1;
const ERROR_BITS: u32 = 0xFFFF_0000;
const INITIATE: c_int = 1;
/// Mutual authentication, replay detection, sequencing, confidentiality and integrity.
const CONTEXT_FLAGS: u32 = 2 | 4 | 8 | 16 | 32;

#[repr(C)]
pub(super) struct Buffer {
    len: usize,
    bytes: *const u8,
}

#[repr(C)]
pub(super) struct Counted<T> {
    count: u32,
    items: *const T,
}

/// A set of one mechanism. Unlike the others, its count is a `size_t`.
#[repr(C)]
pub(super) struct OneMechanism<'a>(usize, &'a Oid);

pub(super) type Oid = Counted<u8>;
/// The keys and values that say where credentials are.
pub(super) type Store = Counted<[*const c_char; 2]>;

impl Buffer {
    fn of(bytes: &[u8]) -> Self {
        Self {
            len: bytes.len(),
            bytes: bytes.as_ptr(),
        }
    }

    fn for_output() -> Self {
        Self {
            len: 0,
            bytes: null(),
        }
    }
}

impl<T> Counted<T> {
    fn of(items: &[T]) -> Self {
        Self {
            count: items.len() as u32,
            items: items.as_ptr(),
        }
    }
}

enum Kind {
    Name,
    Credential,
    Context,
}

struct Owned {
    handle: Handle,
    library: Arc<Library>,
    kind: Kind,
}

// SAFETY: GSSAPI handles belong to no thread, and this one is used only through `&mut` or moved.
unsafe impl Send for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        let Self {
            handle,
            library,
            kind,
        } = self;
        // SAFETY: the library made the handle as this kind, and nothing else frees it.
        unsafe {
            match kind {
                _ if handle.is_null() => 0,
                Kind::Name => (library.gss_release_name)(&mut 0, handle),
                Kind::Credential => (library.gss_release_cred)(&mut 0, handle),
                Kind::Context => (library.gss_delete_sec_context)(&mut 0, handle, null_mut()),
            };
        }
    }
}

impl Library {
    fn own(self: &Arc<Self>, kind: Kind) -> Owned {
        Owned {
            handle: null_mut(),
            library: self.clone(),
            kind,
        }
    }

    /// Copies a buffer that the library filled, and frees it.
    fn take(&self, mut buffer: Buffer) -> Vec<u8> {
        if buffer.bytes.is_null() {
            return Vec::new();
        }
        // SAFETY: the library allocated `len` bytes there, and they are freed only after the copy.
        unsafe {
            let bytes = std::slice::from_raw_parts(buffer.bytes, buffer.len).to_vec();
            (self.gss_release_buffer)(&mut 0, &mut buffer);
            bytes
        }
    }

    /// Makes a call, given the place for its minor status, and returns its major status.
    fn check(&self, call: impl FnOnce(&mut u32) -> u32) -> Result<u32> {
        let mut minor = 0;
        let major = call(&mut minor);
        if major & ERROR_BITS == 0 {
            return Ok(major);
        }
        let describe = |code, kind| {
            let mut text = Buffer::for_output();
            // SAFETY: every argument is a live value.
            unsafe { (self.gss_display_status)(&mut 0, code, kind, None, &mut 0, &mut text) };
            String::from_utf8_lossy(&self.take(text)).into_owned()
        };
        // The mechanism's words are the useful ones, unless it has only "Success" to say.
        let detail = Some(describe(minor, 2)).filter(|text| minor != 0 && text != "Success");
        Err(detail.unwrap_or_else(|| describe(major, 1)))
    }

    fn name(self: &Arc<Self>, principal: &str) -> Result<Owned> {
        let mut name = self.own(Kind::Name);
        let (text, kind) = (
            Buffer::of(principal.as_bytes()),
            Oid::of(PRINCIPAL_NAME_OID),
        );
        // SAFETY: the inputs outlive the call, which copies them.
        self.check(|minor| unsafe {
            (self.gss_import_name)(minor, &text, &kind, &mut name.handle)
        })?;
        Ok(name)
    }

    /// The ticket of `principal` in `cache`, unless it has expired.
    pub(crate) fn ticket(self: &Arc<Self>, principal: &str, cache: &str) -> Result<Ticket> {
        let (name, cache) = (self.name(principal)?, c_string(cache)?);
        let places = [[c"ccache".as_ptr(), cache.as_ptr()]];
        let (mechanism, store, mut seconds) = (Oid::of(KERBEROS_OID), Store::of(&places), 0);
        let mechanisms = OneMechanism(1, &mechanism);
        let mut credential = self.own(Kind::Credential);
        // SAFETY: the inputs outlive the call, and the output that is not wanted may be null.
        self.check(|minor| unsafe {
            (self.gss_acquire_cred_from)(
                minor,
                name.handle,
                u32::MAX,
                &mechanisms,
                INITIATE,
                &store,
                &mut credential.handle,
                null_mut(),
                &mut seconds,
            )
        })?;
        match seconds {
            0 => Err("it has expired".to_owned()),
            _ => Ok(Ticket { credential }),
        }
    }
}

pub(crate) struct Ticket {
    credential: Owned,
}

/// One side of a conversation with one server.
pub(crate) struct Context {
    context: Owned,
    ticket: Ticket,
    server: Owned,
}

impl Context {
    pub(crate) fn new(ticket: Ticket, server: &str) -> Result<Self> {
        let library = ticket.credential.library.clone();
        let context = library.own(Kind::Context);
        Ok(Self {
            context,
            ticket,
            server: library.name(server)?,
        })
    }

    /// The next message for the server, and whether both sides have now proved themselves.
    pub(crate) fn step(&mut self, input: &[u8]) -> Result<(Vec<u8>, bool)> {
        let Owned {
            handle, library, ..
        } = &mut self.context;
        let (mechanism, input, mut output) = (
            Oid::of(KERBEROS_OID),
            Buffer::of(input),
            Buffer::for_output(),
        );
        let (credential, server, none) = (
            self.ticket.credential.handle,
            self.server.handle,
            null_mut(),
        );
        // SAFETY: the handles are live, the inputs outlive the call, and what is null is optional.
        let status = library.check(|minor| unsafe {
            (library.gss_init_sec_context)(
                minor,
                credential,
                handle,
                server,
                &mechanism,
                CONTEXT_FLAGS,
                0,
                none,
                &input,
                none,
                &mut output,
                none,
                none,
            )
        });
        let output = library.take(output);
        Ok((output, status? & CONTINUE_NEEDED == 0))
    }

    /// The protected form of `message`, and whether it is encrypted.
    pub(crate) fn wrap(&mut self, message: &[u8], encrypt: bool) -> Result<(Vec<u8>, bool)> {
        let Owned {
            handle, library, ..
        } = &self.context;
        let (input, mut output, mut encrypted) = (Buffer::of(message), Buffer::for_output(), 0);
        // SAFETY: the input outlives the call, and the library refuses a context that is null.
        library.check(|minor| unsafe {
            (library.gss_wrap)(
                minor,
                *handle,
                encrypt.into(),
                0,
                &input,
                &mut encrypted,
                &mut output,
            )
        })?;
        Ok((library.take(output), encrypted != 0))
    }

    /// The message in `wrapped`, and whether it was encrypted.
    pub(crate) fn unwrap(&mut self, wrapped: &[u8]) -> Result<(Vec<u8>, bool)> {
        let Owned {
            handle, library, ..
        } = &self.context;
        let (input, mut output, mut encrypted) = (Buffer::of(wrapped), Buffer::for_output(), 0);
        // SAFETY: as in `wrap`; the output that is not wanted may be null.
        let status = library.check(|minor| unsafe {
            (library.gss_unwrap)(
                minor,
                *handle,
                &input,
                &mut output,
                &mut encrypted,
                null_mut(),
            )
        });
        let message = library.take(output);
        match status? {
            0 => Ok((message, encrypted != 0)),
            _ => Err("a message was repeated, dropped or moved".to_owned()),
        }
    }
}

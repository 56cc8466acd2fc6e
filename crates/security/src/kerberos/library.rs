//! The system's Kerberos library, opened at run time, behind safe types.
//!
//! The declarations follow RFC 2744 and MIT's `krb5.h`. Every handle is opaque, is owned by one
//! value here that releases it, and keeps the function table that it came from.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::Duration;

const FILE_NAME: &str = "libgssapi_krb5.so.2";

/// 1.2.840.113554.1.2.2, and below it the type of a name such as `nn/host@REALM`.
const KERBEROS_OID: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02";
const PRINCIPAL_NAME_OID: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01";

const CONTINUE_NEEDED: u32 = 1;
const ERROR_BITS: u32 = 0xFFFF_0000;
const INITIATE: c_int = 1;
/// Mutual authentication, replay detection, sequencing, confidentiality and integrity.
const CONTEXT_FLAGS: u32 = 2 | 4 | 8 | 16 | 32;

/// Errors are the library's own words.
type Result<T> = std::result::Result<T, String>;
type Handle = *mut c_void;

#[repr(C)]
struct Buffer {
    len: usize,
    bytes: *const u8,
}

#[repr(C)]
struct Counted<T> {
    count: u32,
    items: *const T,
}

/// A set of one mechanism. Unlike the others, its count is a `size_t`.
#[repr(C)]
struct OneMechanism<'a>(usize, &'a Oid);

type Oid = Counted<u8>;
/// The keys and values that say where credentials are.
type Store = Counted<[*const c_char; 2]>;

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

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Library {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Library {
            pub(super) fn open() -> Result<Arc<Self>> {
                let missing = |error| format!("{FILE_NAME} cannot be loaded ({error})");
                // SAFETY: the library's initialisers ask nothing of the caller.
                let file = unsafe { libloading::Library::new(FILE_NAME) }.map_err(missing)?;
                // Never closed, so the functions stay valid and in-memory caches are kept.
                let file = std::mem::ManuallyDrop::new(file);
                Ok(Arc::new(Self {
                    // SAFETY: each field's type is the function's C signature.
                    $($name: *unsafe { file.get(stringify!($name)) }.map_err(missing)?,)*
                }))
            }
        }
    };
}

functions! {
    gss_import_name(&mut u32, &Buffer, &Oid, &mut Handle) -> u32;
    gss_release_name(&mut u32, &mut Handle) -> u32;
    gss_release_buffer(&mut u32, &mut Buffer) -> u32;
    gss_display_status(&mut u32, u32, c_int, Option<&Oid>, &mut u32, &mut Buffer) -> u32;
    gss_acquire_cred_from(&mut u32, Handle, u32, &OneMechanism, c_int, &Store, &mut Handle, Handle, &mut u32) -> u32;
    gss_release_cred(&mut u32, &mut Handle) -> u32;
    gss_init_sec_context(&mut u32, Handle, &mut Handle, Handle, &Oid, u32, u32, Handle, &Buffer, Handle, &mut Buffer, Handle, Handle) -> u32;
    gss_delete_sec_context(&mut u32, &mut Handle, Handle) -> u32;
    gss_wrap(&mut u32, Handle, c_int, u32, &Buffer, &mut c_int, &mut Buffer) -> u32;
    gss_unwrap(&mut u32, Handle, &Buffer, &mut Buffer, &mut c_int, Handle) -> u32;
    krb5_init_context(&mut Handle) -> i32;
    krb5_free_context(Handle);
    krb5_cc_default_name(Handle) -> *const c_char;
    krb5_cc_resolve(Handle, *const c_char, &mut Handle) -> i32;
    krb5_cc_close(Handle, Handle) -> i32;
    krb5_cc_get_principal(Handle, Handle, &mut Handle) -> i32;
    krb5_parse_name(Handle, *const c_char, &mut Handle) -> i32;
    krb5_free_principal(Handle, Handle);
    krb5_unparse_name(Handle, Handle, &mut *mut c_char) -> i32;
    krb5_free_unparsed_name(Handle, *mut c_char);
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| format!("{text:?} holds a NUL"))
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

    /// The ticket of `principal` in `cache`. With a keytab, the library gets a new one from the
    /// KDC whenever the cache has none or half of its life has passed.
    pub(super) fn ticket(
        self: &Arc<Self>,
        principal: &str,
        cache: &str,
        keytab: Option<&str>,
    ) -> Result<Ticket> {
        let (name, cache) = (self.name(principal)?, c_string(cache)?);
        let keytab = keytab.map(c_string).transpose()?;
        let mut places = vec![[c"ccache".as_ptr(), cache.as_ptr()]];
        places.extend(
            keytab
                .iter()
                .map(|keytab| [c"client_keytab".as_ptr(), keytab.as_ptr()]),
        );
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
        Ok(Ticket {
            credential,
            life: Duration::from_secs(seconds.into()),
        })
    }

    /// The name of the ticket cache that `krb5.conf` and the process's environment choose.
    pub(super) fn default_cache(&self) -> Result<String> {
        // SAFETY: the name belongs to the context, and is copied while that lives.
        self.with_context(|context| unsafe { text_at((self.krb5_cc_default_name)(context)) })?
            .ok_or_else(|| "there is no default ticket cache".to_owned())
    }

    /// Whose tickets `cache` holds, expired or not.
    pub(super) fn owner_of(&self, cache: &str) -> Result<Option<String>> {
        let name = c_string(cache)?;
        // SAFETY: each handle is used only after the call that made it succeeded, and freed once.
        self.with_context(|context| unsafe {
            let (mut cache, mut principal) = (null_mut(), null_mut());
            ((self.krb5_cc_resolve)(context, name.as_ptr(), &mut cache) == 0).then_some(())?;
            let found = (self.krb5_cc_get_principal)(context, cache, &mut principal) == 0;
            (self.krb5_cc_close)(context, cache);
            found.then(|| self.take_principal(context, principal))?
        })
    }

    /// `principal`, with the default realm if it names none.
    pub(super) fn full_name(&self, principal: &str) -> Result<String> {
        let name = c_string(principal)?;
        // SAFETY: the handle is used only after the call that made it succeeded.
        let full = self.with_context(|context| unsafe {
            let mut principal = null_mut();
            let parsed = (self.krb5_parse_name)(context, name.as_ptr(), &mut principal) == 0;
            parsed.then(|| self.take_principal(context, principal))?
        })?;
        full.ok_or_else(|| {
            "its name is malformed, or has no realm while krb5.conf has no default".to_owned()
        })
    }

    fn with_context<T>(&self, work: impl FnOnce(Handle) -> T) -> Result<T> {
        let mut context = null_mut();
        // SAFETY: the argument is a live value.
        if unsafe { (self.krb5_init_context)(&mut context) } != 0 {
            return Err("krb5.conf cannot be read; see KRB5_CONFIG".to_owned());
        }
        let outcome = work(context);
        // SAFETY: the context was made above, and `work` has finished with it.
        unsafe { (self.krb5_free_context)(context) };
        Ok(outcome)
    }

    /// # Safety
    /// Both handles must be live. `principal` is freed.
    unsafe fn take_principal(&self, context: Handle, principal: Handle) -> Option<String> {
        let mut text = null_mut();
        // SAFETY: as the caller promises. `text` stays null on failure, and null may be freed.
        unsafe {
            (self.krb5_unparse_name)(context, principal, &mut text);
            let name = text_at(text);
            (self.krb5_free_unparsed_name)(context, text);
            (self.krb5_free_principal)(context, principal);
            name
        }
    }
}

/// # Safety
/// `text` must be null or a C string.
unsafe fn text_at(text: *const c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })?;
    Some(text.to_string_lossy().into_owned())
}

pub(super) struct Ticket {
    credential: Owned,
    /// How much longer it is valid.
    pub life: Duration,
}

/// One side of a conversation with one server.
pub(super) struct Context {
    context: Owned,
    ticket: Ticket,
    server: Owned,
}

impl Context {
    pub(super) fn new(ticket: Ticket, server: &str) -> Result<Self> {
        let library = ticket.credential.library.clone();
        let context = library.own(Kind::Context);
        Ok(Self {
            context,
            ticket,
            server: library.name(server)?,
        })
    }

    /// The next message for the server, and whether both sides have now proved themselves.
    pub(super) fn step(&mut self, input: &[u8]) -> Result<(Vec<u8>, bool)> {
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
    pub(super) fn wrap(&mut self, message: &[u8], encrypt: bool) -> Result<(Vec<u8>, bool)> {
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
    pub(super) fn unwrap(&mut self, wrapped: &[u8]) -> Result<(Vec<u8>, bool)> {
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

//! What GSSAPI does not offer: looking into ticket caches, and filling them from keytabs.

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};
use std::time::{Duration, SystemTime};

use super::{Handle, Library, Result, c_string};
use crate::kerberos::renewal::Validity;

impl Library {
    /// The name of the ticket cache that `krb5.conf` and the process's environment choose.
    pub(crate) fn default_cache(&self) -> Result<String> {
        let krb5 = Krb5::new(self)?;
        // SAFETY: the name belongs to the context, and is copied while that lives.
        unsafe { text_at((self.krb5_cc_default_name)(krb5.context)) }
            .ok_or_else(|| "there is no default ticket cache".to_owned())
    }

    /// Whose tickets `cache` holds, expired or not.
    pub(crate) fn owner_of(&self, cache: &str) -> Result<Option<String>> {
        let krb5 = Krb5::new(self)?;
        let cache = krb5.named(Kind::Cache, self.krb5_cc_resolve, cache)?;
        // SAFETY: both handles are live.
        let owner = krb5.hold(Kind::Principal, |owner| unsafe {
            (self.krb5_cc_get_principal)(krb5.context, cache.handle, owner)
        });
        // SAFETY: the handle is a live principal.
        Ok(owner
            .ok()
            .and_then(|owner| unsafe { krb5.spell(owner.handle) }))
    }

    /// `principal`, with the default realm if it names none.
    pub(crate) fn full_name(&self, principal: &str) -> Result<String> {
        let krb5 = Krb5::new(self)?;
        let principal = krb5.named(Kind::Principal, self.krb5_parse_name, principal)?;
        // SAFETY: the handle is a live principal.
        unsafe { krb5.spell(principal.handle) }.ok_or_else(|| "its name is malformed".to_owned())
    }

    /// Gets a new ticket from the KDC. Only if that succeeds does it replace what `cache` holds.
    pub(crate) fn log_in(&self, principal: &str, keytab: &str, cache: &str) -> Result<()> {
        let krb5 = Krb5::new(self)?;
        let principal = krb5.named(Kind::Principal, self.krb5_parse_name, principal)?;
        let keytab = krb5.named(Kind::Keytab, self.krb5_kt_resolve, keytab)?;
        let cache = krb5.named(Kind::Cache, self.krb5_cc_resolve, cache)?;
        let context = krb5.context;
        // SAFETY: the handles outlive the calls. `creds` is freed only once it has been filled.
        unsafe {
            let options = krb5.hold(Kind::Options, |options| {
                (self.krb5_get_init_creds_opt_alloc)(context, options)
            })?;
            let set_cache = self.krb5_get_init_creds_opt_set_out_ccache;
            krb5.check(set_cache(context, options.handle, cache.handle))?;
            let mut creds = Creds::default();
            krb5.check((self.krb5_get_init_creds_keytab)(
                context,
                &mut creds,
                principal.handle,
                keytab.handle,
                0,
                null(),
                options.handle,
            ))?;
            (self.krb5_free_cred_contents)(context, &mut creds);
        }
        Ok(())
    }

    /// The times of the first ticket-granting ticket in `cache`, if it has one.
    pub(crate) fn validity(&self, cache: &str) -> Option<Validity> {
        let krb5 = Krb5::new(self).ok()?;
        let cache = krb5.named(Kind::Cache, self.krb5_cc_resolve, cache).ok()?;
        let (context, mut cursor, mut creds) = (krb5.context, null_mut(), Creds::default());
        let mut found = None;
        // SAFETY: the cursor and `creds` are used only after the call that filled them succeeded,
        // and are released once.
        unsafe {
            krb5.check((self.krb5_cc_start_seq_get)(
                context,
                cache.handle,
                &mut cursor,
            ))
            .ok()?;
            while found.is_none()
                && (self.krb5_cc_next_cred)(context, cache.handle, &mut cursor, &mut creds) == 0
            {
                let server = krb5.spell(creds.server).unwrap_or_default();
                found = server.starts_with("krbtgt/").then(|| creds.validity());
                (self.krb5_free_cred_contents)(context, &mut creds);
            }
            (self.krb5_cc_end_seq_get)(context, cache.handle, &mut cursor);
        }
        found
    }

    /// Wipes `cache` and removes it.
    pub(crate) fn destroy(&self, cache: &str) -> Result<()> {
        let krb5 = Krb5::new(self)?;
        krb5.named(Kind::DoomedCache, self.krb5_cc_resolve, cache)
            .map(drop)
    }
}

/// `krb5_creds`. The fields that are not read only give it its layout.
#[repr(C)]
#[derive(Default)]
pub(super) struct Creds {
    magic: i32,
    client: Handle,
    server: Handle,
    key: Data<[u32; 3]>,
    authenticated: u32,
    start: u32,
    end: u32,
    renewable_until: u32,
    flags: [u32; 2],
    addresses: Handle,
    tickets: [Data<[u32; 2]>; 2],
    authorisation: Handle,
}

/// `krb5_keyblock` and `krb5_data`: some numbers, and then a pointer.
#[repr(C)]
#[derive(Default)]
struct Data<Numbers>(Numbers, Handle);

impl Creds {
    fn validity(&self) -> Validity {
        let time = |seconds: u32| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into());
        Validity {
            // A ticket that has not been renewed may leave its start out.
            start: time(self.start.max(self.authenticated)),
            end: time(self.end),
            renewable_until: time(self.renewable_until),
        }
    }
}

/// A `krb5_context`, which one thread uses for one piece of work.
struct Krb5<'a> {
    library: &'a Library,
    context: Handle,
}

enum Kind {
    Cache,
    /// A cache that is destroyed rather than closed.
    DoomedCache,
    Keytab,
    Principal,
    Options,
}

struct Held<'a> {
    krb5: &'a Krb5<'a>,
    handle: Handle,
    kind: Kind,
}

impl<'a> Krb5<'a> {
    fn new(library: &'a Library) -> Result<Self> {
        let mut context = null_mut();
        // SAFETY: the argument is a live value.
        match unsafe { (library.krb5_init_context)(&mut context) } {
            0 => Ok(Self { library, context }),
            _ => Err("krb5.conf cannot be read; see KRB5_CONFIG".to_owned()),
        }
    }

    fn check(&self, code: i32) -> Result<()> {
        if code == 0 {
            return Ok(());
        }
        // SAFETY: the context is live, and the message is freed only after the copy.
        unsafe {
            let message = (self.library.krb5_get_error_message)(self.context, code);
            let text = text_at(message);
            (self.library.krb5_free_error_message)(self.context, message);
            Err(text.unwrap_or_default())
        }
    }

    /// Takes charge of the handle that `make` writes, which must be of this kind.
    fn hold(&self, kind: Kind, make: impl FnOnce(&mut Handle) -> i32) -> Result<Held<'_>> {
        let mut handle = null_mut();
        self.check(make(&mut handle))?;
        Ok(Held {
            krb5: self,
            handle,
            kind,
        })
    }

    fn named(
        &self,
        kind: Kind,
        resolve: unsafe extern "C" fn(Handle, *const c_char, &mut Handle) -> i32,
        name: &str,
    ) -> Result<Held<'_>> {
        let name = c_string(name)?;
        // SAFETY: the context is live, and the name outlives the call, which copies it.
        self.hold(kind, |handle| unsafe {
            resolve(self.context, name.as_ptr(), handle)
        })
    }

    /// # Safety
    /// `principal` must be live.
    unsafe fn spell(&self, principal: Handle) -> Option<String> {
        let mut text = null_mut();
        // SAFETY: as the caller promises. `text` stays null on failure, and null may be freed.
        unsafe {
            (self.library.krb5_unparse_name)(self.context, principal, &mut text);
            let name = text_at(text);
            (self.library.krb5_free_unparsed_name)(self.context, text);
            name
        }
    }
}

impl Drop for Krb5<'_> {
    fn drop(&mut self) {
        // SAFETY: whatever was made in the context borrows this value, and so has gone.
        unsafe { (self.library.krb5_free_context)(self.context) }
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        let (library, context, handle) = (self.krb5.library, self.krb5.context, self.handle);
        // SAFETY: the library made the handle as this kind, and nothing else frees it.
        unsafe {
            match self.kind {
                Kind::Cache => _ = (library.krb5_cc_close)(context, handle),
                Kind::DoomedCache => _ = (library.krb5_cc_destroy)(context, handle),
                Kind::Keytab => _ = (library.krb5_kt_close)(context, handle),
                Kind::Principal => (library.krb5_free_principal)(context, handle),
                Kind::Options => (library.krb5_get_init_creds_opt_free)(context, handle),
            }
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

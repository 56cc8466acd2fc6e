//! `howdah tokens get`, `renew` and `cancel`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use howdah::hdfs;
use howdah::yarn::YarnClient;
use howdah_fs::Path;
use howdah_job::ClientContext;
use howdah_security::{Credentials, Token, TokenFileFormat};
use jiff::Timestamp;

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Get delegation tokens with your Kerberos ticket, and add them to a file
    #[command(after_help = "Example:\n  howdah tokens get --renewer yarn alice.tokens hdfs://main")]
    Get {
        /// The user who may renew them [default: you]
        #[arg(long, value_name = "USER")]
        renewer: Option<String>,
        /// Get one for the ResourceManager too
        #[arg(long)]
        yarn: bool,
        /// A local token file, which is made if it is missing
        file: PathBuf,
        /// The file systems to get tokens for [default: fs.defaultFS]
        uris: Vec<OsString>,
    },
    /// Extend the tokens in a file, as their renewer
    #[command(after_help = "Example:\n  howdah tokens renew alice.tokens")]
    Renew {
        /// A local token file
        file: PathBuf,
    },
    /// End the tokens in a file, and remove them from it
    #[command(after_help = "Example:\n  howdah tokens cancel alice.tokens")]
    Cancel {
        /// A local token file
        file: PathBuf,
    },
}

pub(super) fn run(action: Action, context: &ClientContext) -> Result<()> {
    let ClientContext { conf, user, .. } = context;
    let yarn = || YarnClient::new(conf, user);
    match action {
        Action::Get {
            renewer,
            yarn: wants_yarn,
            file,
            uris,
        } => {
            let renewer = renewer.as_deref().unwrap_or(user.short_name());
            let mut credentials = match file.try_exists()? {
                true => Credentials::read_file(&file)?,
                false => Credentials::new(),
            };
            let mut tokens = store_tokens(context, &uris, renewer)?;
            if wants_yarn {
                tokens.push(issued(
                    yarn()?.delegation_token(renewer)?,
                    "the ResourceManager",
                )?);
            }
            for token in &tokens {
                credentials.add_token(token.service(), token.clone());
            }
            credentials.write_file(&file, TokenFileFormat::Writable)?;
            tokens.iter().try_for_each(|token| report(token, "got"))
        }
        Action::Renew { file } => for_each_token(&Credentials::read_file(file)?, |_, token| {
            let expiry = match token.kind() {
                hdfs::TOKEN_KIND => hdfs::renew_token(token, conf, user)?,
                YarnClient::TOKEN_KIND => yarn()?.renew_token(token)?,
                _ => bail!("howdah cannot renew this kind"),
            };
            report(
                token,
                &format!("renewed until {:.0}", Timestamp::try_from(expiry)?),
            )
        }),
        Action::Cancel { file } => {
            let mut left = Credentials::read_file(&file)?;
            for_each_token(&left.clone(), |alias, token| {
                match token.kind() {
                    hdfs::TOKEN_KIND => hdfs::cancel_token(token, conf, user)?,
                    YarnClient::TOKEN_KIND => yarn()?.cancel_token(token)?,
                    _ => bail!("howdah cannot cancel this kind"),
                }
                left.remove_token(alias);
                left.write_file(&file, TokenFileFormat::Writable)?;
                report(token, "cancelled")
            })
        }
    }
}

fn store_tokens(context: &ClientContext, uris: &[OsString], renewer: &str) -> Result<Vec<Token>> {
    let default = [OsString::from("/")];
    let token_for = |uri| {
        let store = context.file_systems.get(&Path::new(uri)?)?;
        issued(store.delegation_token(renewer)?, store.root())
    };
    let uris = if uris.is_empty() { &default } else { uris };
    uris.iter().map(token_for).collect()
}

fn issued(token: Option<Token>, issuer: impl std::fmt::Display) -> Result<Token> {
    token.ok_or_else(|| {
        anyhow!("{issuer} issues no delegation tokens; only a cluster with Kerberos does")
    })
}

/// A token that fails does not hold up the rest.
fn for_each_token(
    credentials: &Credentials,
    mut act: impl FnMut(&str, &Token) -> Result<()>,
) -> Result<()> {
    let failure = |(alias, token)| Some(format!("{}: {}", name(token), act(alias, token).err()?));
    let failures: Vec<String> = credentials.tokens().filter_map(failure).collect();
    match failures.is_empty() {
        true => Ok(()),
        false => Err(anyhow!(failures.join("\n"))),
    }
}

fn report(token: &Token, outcome: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}: {outcome}", name(token))?)
}

fn name(token: &Token) -> String {
    format!(
        "{} for {}",
        token.kind().escape_debug(),
        token.service().escape_debug()
    )
}

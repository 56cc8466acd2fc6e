//! Who requests are made as: the first of the configured credential providers that has something to give.
//!
//! A provider that is half configured, or that howdah does not have, is an error. Passing over it would
//! run the job as somebody else.

use std::time::Duration;

use howdah_conf::TimeUnit;
use howdah_fs::Result;
use object_store::aws::{AmazonS3ConfigKey as Key, AwsCredential};
use reqwest::Url;

use super::{Settings, profile};

const PROVIDERS: &str = "aws.credentials.provider";
const ROLE_PROVIDERS: &str = "assumed.role.credentials.provider";

const S3A_CHAIN: [&str; 4] = [
    "TemporaryAWSCredentialsProvider",
    "SimpleAWSCredentialsProvider",
    "EnvironmentVariableCredentialsProvider",
    "IAMInstanceCredentialsProvider",
];

const SDK_CHAIN: [&str; 4] = [
    "EnvironmentVariableCredentialsProvider",
    "WebIdentityTokenFileCredentialsProvider",
    "ProfileCredentialsProvider",
    "IAMInstanceCredentialsProvider",
];

#[derive(Debug, PartialEq)]
pub(crate) enum Identity {
    Anonymous,
    Keys(AwsCredential),
    /// Keys that `object_store`, given these settings, fetches and renews.
    Fetched {
        /// Where from, for messages.
        source: &'static str,
        settings: Vec<(Key, String)>,
    },
    Role(Box<Role>),
}

/// A role that another identity assumes.
#[derive(Debug, PartialEq)]
pub(crate) struct Role {
    pub(crate) holder: Identity,
    /// The token service, with the whole request as its query.
    pub(crate) url: Url,
    pub(crate) region: String,
    pub(crate) lifetime: Duration,
}

impl Identity {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        Chain {
            settings,
            setting: PROVIDERS,
        }
        .resolve(&S3A_CHAIN)
    }
}

struct Chain<'a> {
    settings: &'a Settings<'a>,
    /// The setting that lists the providers.
    setting: &'static str,
}

impl Chain<'_> {
    fn resolve(&self, default: &[&str]) -> Result<Identity> {
        let key = self.settings.key(self.setting);
        let classes = self.settings.conf.get_trimmed_strings(&key)?;
        let mut classes = Vec::from_iter(
            classes
                .iter()
                .map(String::as_str)
                .filter(|class| !class.is_empty()),
        );
        if classes.is_empty() {
            classes = default.to_vec();
        }
        self.first_of(&classes)?.ok_or_else(|| {
            self.settings.unusable(format!(
                "no provider in {key} has credentials; set fs.s3a.access.key and fs.s3a.secret.key"
            ))
        })
    }

    fn first_of(&self, classes: &[&str]) -> Result<Option<Identity>> {
        let mut found = classes.iter().map(|class| self.ask(class).transpose());
        found.find_map(|identity| identity).transpose()
    }

    fn ask(&self, class: &str) -> Result<Option<Identity>> {
        let packages = [
            "org.apache.hadoop.fs.s3a.",
            "com.amazonaws.auth.",
            "software.amazon.awssdk.auth.",
        ];
        let name = match class.rsplit_once('.') {
            Some((_, name)) if packages.iter().any(|package| class.starts_with(package)) => name,
            _ => class,
        };
        match name {
            "SimpleAWSCredentialsProvider" => self.configured_keys(None),
            "TemporaryAWSCredentialsProvider" => match self.settings.secret(&["session.token"])? {
                None => Ok(None),
                token => self.configured_keys(token),
            },
            "EnvironmentVariableCredentialsProvider" => {
                let names = [
                    "AWS_ACCESS_KEY_ID",
                    "AWS_SECRET_ACCESS_KEY",
                    "AWS_SESSION_TOKEN",
                ];
                self.keys(names, names.map(|name| self.settings.variable(name)))
            }
            "ProfileCredentialsProvider" | "ProfileAWSCredentialsProvider" => {
                self.keys(profile::NAMES, profile::read(self.settings)?)
            }
            "AnonymousAWSCredentialsProvider" | "AnonymousCredentialsProvider" => {
                Ok(Some(Identity::Anonymous))
            }
            "WebIdentityTokenCredentialsProvider" | "WebIdentityTokenFileCredentialsProvider" => {
                self.web_identity()
            }
            "ContainerCredentialsProvider" => self.container(),
            // S3A reads the first SDK's two names as its own.
            "IAMInstanceCredentialsProvider" | "EC2ContainerCredentialsProviderWrapper" => {
                Ok(self.container()?.or_else(|| self.instance()))
            }
            "InstanceProfileCredentialsProvider" => Ok(self.instance()),
            "DefaultAWSCredentialsProviderChain" | "DefaultCredentialsProvider" => {
                self.first_of(&SDK_CHAIN)
            }
            "AssumedRoleCredentialProvider" if self.setting == PROVIDERS => self.role().map(Some),
            _ => Err(self.settings.unusable(format!(
                "{} names {class}, which howdah cannot use there",
                self.settings.key(self.setting)
            ))),
        }
    }

    fn configured_keys(&self, token: Option<String>) -> Result<Option<Identity>> {
        let secret = |name| self.settings.secret(&[name]);
        let names = [
            "fs.s3a.access.key",
            "fs.s3a.secret.key",
            "fs.s3a.session.token",
        ];
        self.keys(names, [secret("access.key")?, secret("secret.key")?, token])
    }

    fn keys(&self, names: [&str; 3], values: [Option<String>; 3]) -> Result<Option<Identity>> {
        let (set, unset) = match values {
            [None, None, None] => return Ok(None),
            [Some(key_id), Some(secret_key), token] => {
                return Ok(Some(Identity::Keys(AwsCredential {
                    key_id,
                    secret_key,
                    token,
                })));
            }
            [Some(_), None, _] => (names[0], names[1]),
            [None, Some(_), _] => (names[1], names[0]),
            [None, None, Some(_)] => (names[2], names[0]),
        };
        Err(self
            .settings
            .unusable(format!("{set} is set, but {unset} is not")))
    }

    /// An identity fetched from `source` if the first of `variables` is set, when the first `needed` must be.
    fn fetched(
        &self,
        source: &'static str,
        needed: usize,
        variables: &[(&str, Key)],
    ) -> Result<Option<Identity>> {
        let mut settings = Vec::new();
        for (index, &(name, key)) in variables.iter().enumerate() {
            match self.settings.variable(name) {
                Some(value) => settings.push((key, value)),
                None if index == 0 => return Ok(None),
                None if index < needed => {
                    return Err(self
                        .settings
                        .unusable(format!("{} is set, but {name} is not", variables[0].0)));
                }
                None => {}
            }
        }
        Ok(Some(Identity::Fetched { source, settings }))
    }

    fn web_identity(&self) -> Result<Option<Identity>> {
        let variables = [
            ("AWS_WEB_IDENTITY_TOKEN_FILE", Key::WebIdentityTokenFile),
            ("AWS_ROLE_ARN", Key::RoleArn),
            ("AWS_ROLE_SESSION_NAME", Key::RoleSessionName),
            ("AWS_ENDPOINT_URL_STS", Key::StsEndpoint),
        ];
        self.fetched("the web identity token", 2, &variables)
    }

    fn container(&self) -> Result<Option<Identity>> {
        let source = "the container's credentials service";
        let task = [(
            "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
            Key::ContainerCredentialsRelativeUri,
        )];
        let pod = [
            (
                "AWS_CONTAINER_CREDENTIALS_FULL_URI",
                Key::ContainerCredentialsFullUri,
            ),
            (
                "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
                Key::ContainerAuthorizationTokenFile,
            ),
        ];
        match self.fetched(source, 1, &task)? {
            None => self.fetched(source, 2, &pod),
            found => Ok(found),
        }
    }

    fn instance(&self) -> Option<Identity> {
        let disabled = self.settings.variable("AWS_EC2_METADATA_DISABLED");
        if disabled.is_some_and(|flag| flag.eq_ignore_ascii_case("true")) {
            return None;
        }
        let endpoint = self.settings.variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
        Some(Identity::Fetched {
            source: "the instance's metadata service",
            settings: Vec::from_iter(
                endpoint.map(|url| (Key::MetadataEndpoint, url.trim_end_matches('/').to_owned())),
            ),
        })
    }

    fn role(&self) -> Result<Identity> {
        let settings = self.settings;
        let text = |name| settings.text(&format!("assumed.role.{name}"));
        let arn =
            text("arn")?.ok_or_else(|| settings.invalid("assumed.role.arn", "a role's ARN"))?;
        let region = text("sts.endpoint.region")?.unwrap_or_else(|| "us-east-1".to_owned());
        let endpoint =
            text("sts.endpoint")?.unwrap_or_else(|| format!("https://sts.{region}.amazonaws.com"));
        let lifetime = settings.key("assumed.role.session.duration");
        let lifetime =
            settings
                .conf
                .get_duration(&lifetime, Duration::from_secs(1800), TimeUnit::Seconds)?;
        let is_refused = |letter: char| !letter.is_ascii_alphanumeric() && !",.@-".contains(letter);
        let session =
            text("session.name")?.unwrap_or_else(|| settings.owner.replace(is_refused, "-"));

        let mut url = settings.url("assumed.role.sts.endpoint", &endpoint)?;
        url.query_pairs_mut()
            .extend_pairs([
                ("Action", "AssumeRole"),
                ("Version", "2011-06-15"),
                ("RoleArn", &arn),
                ("RoleSessionName", &session),
            ])
            .append_pair("DurationSeconds", &lifetime.as_secs().to_string())
            .extend_pairs(text("policy")?.map(|policy| ("Policy", policy)))
            .extend_pairs(text("external.id")?.map(|id| ("ExternalId", id)));
        let holder = Chain {
            settings,
            setting: ROLE_PROVIDERS,
        }
        .resolve(&S3A_CHAIN[1..3])?;
        Ok(Identity::Role(Box::new(Role {
            holder,
            url,
            region,
            lifetime,
        })))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{assert_refused, with};
    use super::*;

    const CONFIGURED: [(&str, &str); 2] = [("access.key", "configured"), ("secret.key", "secret")];
    const EXPORTED: [(&str, &str); 2] = [
        ("AWS_ACCESS_KEY_ID", "exported"),
        ("AWS_SECRET_ACCESS_KEY", "secret"),
    ];

    /// Only chooses; nothing is fetched.
    fn chosen(groups: &[&[(&str, &str)]]) -> Result<Identity, String> {
        with(&groups.concat(), Identity::new)
    }

    fn keys(key_id: &str, token: Option<&str>) -> Result<Identity, String> {
        Ok(Identity::Keys(AwsCredential {
            key_id: key_id.into(),
            secret_key: "secret".into(),
            token: token.map(Into::into),
        }))
    }

    #[test]
    fn the_default_chain_is_hadoops() {
        let token = [("session.token", "token")];
        assert_eq!(
            chosen(&[&EXPORTED, &CONFIGURED, &token]),
            keys("configured", Some("token"))
        );
        assert_eq!(chosen(&[&EXPORTED, &CONFIGURED]), keys("configured", None));
        assert_eq!(chosen(&[&EXPORTED]), keys("exported", None));
        assert_refused(
            chosen(&[&[("AWS_EC2_METADATA_DISABLED", "true")]]),
            "fs.s3a.access.key",
        );
    }

    #[test]
    fn a_named_provider_is_the_only_one() {
        let named = |class| [("bucket.logs.aws.credentials.provider", class)];
        let anonymous = named("org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider");
        assert_eq!(chosen(&[&CONFIGURED, &anonymous]), Ok(Identity::Anonymous));
        let sdk = named("com.amazonaws.auth.DefaultAWSCredentialsProviderChain");
        assert_eq!(
            chosen(&[&CONFIGURED, &EXPORTED, &sdk]),
            keys("exported", None)
        );
        let temporary = named("org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider");
        assert_refused(
            chosen(&[&CONFIGURED, &EXPORTED, &temporary]),
            "no provider in fs.s3a.bucket.logs.",
        );
    }

    #[test]
    fn a_broken_provider_is_not_passed_over() {
        assert_refused(
            chosen(&[&CONFIGURED[..1], &EXPORTED]),
            "fs.s3a.secret.key is not",
        );
        assert_refused(
            chosen(&[&[("session.token", "token")], &EXPORTED]),
            "fs.s3a.access.key is not",
        );
        let classes = "com.example.SimpleAWSCredentialsProvider, org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider";
        assert_refused(
            chosen(&[&CONFIGURED, &[(PROVIDERS, classes)]]),
            "com.example.",
        );
        let missing = [(
            "hadoop.security.credential.provider.path",
            "jceks://file/missing/s3.jceks",
        )];
        assert_refused(chosen(&[&missing, &EXPORTED]), "/missing/s3.jceks");
    }

    #[test]
    fn a_profile_gives_its_keys_and_nothing_else_will_do() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "\u{feff}[etl]\r\n# old\r\naws_access_key_id = saved\r\naws_secret_access_key=secret\r\n\r\n\
                    [ admin ]\r\nrole_arn = arn:aws:iam::1:role/admin\r\nsource_profile = etl\r\n";
        std::fs::write(&file, text).unwrap();
        let profile = |name| {
            chosen(&[&[
                (
                    PROVIDERS,
                    "com.amazonaws.auth.profile.ProfileCredentialsProvider",
                ),
                ("AWS_SHARED_CREDENTIALS_FILE", file.path().to_str().unwrap()),
                ("AWS_PROFILE", name),
            ]])
        };
        assert_eq!(profile("etl"), keys("saved", None));
        assert_refused(profile("admin"), "role_arn");
        assert_refused(profile("typo"), "typo");
    }
}

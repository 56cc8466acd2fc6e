//! Where a bucket's requests go.

use howdah_fs::Result;
use reqwest::Url;

use super::Settings;

/// S3A's, when nothing names a region.
const DEFAULT_REGION: &str = "us-east-2";
const CENTRAL_HOST: &str = "s3.amazonaws.com";

pub(crate) struct Endpoint {
    pub(crate) region: String,
    /// Whether the bucket may be in another region of AWS, which can be asked.
    pub(crate) is_region_a_guess: bool,
    scheme: String,
    /// The host, port and path of the service; `None` for AWS's own in the region.
    service: Option<String>,
    bucket: String,
    is_bucket_in_path: bool,
    is_fips: bool,
}

impl Endpoint {
    pub(crate) fn new(settings: &Settings<'_>) -> Result<Self> {
        let text = settings.text("endpoint")?;
        let url = settings.url("endpoint", text.as_deref().unwrap_or(CENTRAL_HOST))?;
        let host = url.host_str().unwrap_or_default();
        let is_central = host == CENTRAL_HOST;
        let is_fips = settings.flag("endpoint.fips", false)?;
        if is_fips && !is_central {
            return Err(settings.invalid("endpoint", "unset when fs.s3a.endpoint.fips is true"));
        }
        let region = settings
            .text("endpoint.region")?
            .or_else(|| region_in(host));

        let bucket = settings.bucket;
        // A wildcard certificate covers one label, and a host name has no capitals or underscores.
        let fits_in_host = !bucket.contains(|letter: char| {
            letter == '_'
                || letter.is_ascii_uppercase()
                || (letter == '.' && url.scheme() == "https")
        });
        Ok(Self {
            region: region.unwrap_or_else(|| DEFAULT_REGION.to_owned()),
            is_region_a_guess: is_central && settings.flag("cross.region.access.enabled", true)?,
            scheme: url.scheme().to_owned(),
            service: (!is_central)
                .then(|| format!("{}{}", url.authority(), url.path().trim_end_matches('/'))),
            bucket: bucket.to_owned(),
            is_bucket_in_path: settings.flag("path.style.access", false)?
                || url.domain().is_none()
                || !fits_in_host,
            is_fips,
        })
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.scheme == "https"
    }

    /// What a slash and a key follow.
    pub(crate) fn bucket_url(&self) -> String {
        let Self {
            scheme,
            bucket,
            region,
            ..
        } = self;
        let service = self.service.clone().unwrap_or_else(|| {
            let fips = if self.is_fips { "-fips" } else { "" };
            let china = if region.starts_with("cn-") { ".cn" } else { "" };
            format!("s3{fips}.{region}.amazonaws.com{china}")
        });
        if self.is_bucket_in_path {
            format!("{scheme}://{service}/{bucket}")
        } else {
            format!("{scheme}://{bucket}.{service}")
        }
    }
}

impl Settings<'_> {
    /// `text`, the value of the setting `name`, as a URL. A bare host gets the configured scheme.
    pub(super) fn url(&self, name: &str, text: &str) -> Result<Url> {
        let scheme = match self.flag("connection.ssl.enabled", true)? {
            _ if text.contains("://") => "",
            true => "https://",
            false => "http://",
        };
        let url = Url::parse(&format!("{scheme}{text}")).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| self.invalid(name, "a host, or an http or https URL"))
    }
}

/// The region in a name such as `s3.eu-west-1.amazonaws.com` or `s3-eu-west-1.amazonaws.com`.
fn region_in(host: &str) -> Option<String> {
    let from_service = host.split('.').skip_while(|label| !label.starts_with("s3"));
    from_service
        .map(|label| label.strip_prefix("s3-").unwrap_or(label))
        .find(|label| {
            label.matches('-').count() >= 2 && label.ends_with(|last: char| last.is_ascii_digit())
        })
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::super::tests::{assert_refused, with};
    use super::*;

    #[track_caller]
    fn check(pairs: &[(&str, &str)], url: &str, region: &str) {
        let endpoint = with(pairs, Endpoint::new).unwrap();
        assert_eq!((&*endpoint.bucket_url(), &*endpoint.region), (url, region));
    }

    #[test]
    fn aws_is_addressed_by_region() {
        check(&[], "https://logs.s3.us-east-2.amazonaws.com", "us-east-2");
        let china = [
            ("endpoint", "s3.amazonaws.com"),
            ("endpoint.region", "cn-north-1"),
        ];
        check(
            &china,
            "https://logs.s3.cn-north-1.amazonaws.com.cn",
            "cn-north-1",
        );
        let fips = [
            ("endpoint.fips", "true"),
            ("endpoint.region", "us-gov-west-1"),
        ];
        check(
            &fips,
            "https://logs.s3-fips.us-gov-west-1.amazonaws.com",
            "us-gov-west-1",
        );
    }

    #[test]
    fn an_endpoint_can_name_its_region() {
        for host in [
            "s3.eu-west-1.amazonaws.com",
            "s3-eu-west-1.amazonaws.com",
            "s3.dualstack.eu-west-1.amazonaws.com",
            "bucket.vpce-0a1b-2c3.s3.eu-west-1.vpce.amazonaws.com",
        ] {
            check(
                &[("endpoint", host)],
                &format!("https://logs.{host}"),
                "eu-west-1",
            );
        }
    }

    #[test]
    fn the_bucket_goes_in_the_path_when_asked_or_when_it_must() {
        let asked = [
            ("endpoint", "store:9000/"),
            ("path.style.access", "true"),
            ("connection.ssl.enabled", "false"),
        ];
        check(&asked, "http://store:9000/logs", "us-east-2");
        check(
            &[("bucket.logs.endpoint", " http://127.0.0.1:9000 ")],
            "http://127.0.0.1:9000/logs",
            "us-east-2",
        );
        assert_refused(
            with(&[("endpoint", "s3a://logs")], Endpoint::new),
            "fs.s3a.endpoint",
        );
    }
}

//! One connection to an MCP server, over its stdio or over HTTP.

use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
pub use rmcp::model::Tool;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig,
    ClientRequest, Implementation, ServerResult,
};
use rmcp::service::{PeerRequestOptions, RequestHandle, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceExt};

use super::ServerSettings;
use crate::config::Config;
use crate::files::Object;
use crate::paths::env_text;
use crate::process::{self, Command, Orphan, Peer};
use crate::trace::Trace;
use crate::{http, text};

/// A server gets no other variable unless its entry names it, as under Codex.
const USUAL_VARIABLES: &str = "HOME LOGNAME PATH SHELL USER LANG LC_ALL TERM TMPDIR TZ \
    PATHEXT COMSPEC SYSTEMROOT SYSTEMDRIVE USERNAME USERPROFILE APPDATA LOCALAPPDATA PROGRAMFILES TEMP TMP";
const STARTUP_SECONDS: f64 = 30.0;
const TOOL_SECONDS: f64 = 300.0;
const EXIT_GRACE: Duration = Duration::from_millis(500);

type Service = RunningService<RoleClient, ClientConfig>;

/// Dropping it kills the server's process.
pub struct Client {
    service: Service,
    process: Option<Peer>,
    pub settings: ServerSettings,
    /// Those that the settings leave on.
    pub tools: Vec<Tool>,
}

impl Client {
    /// An `Err` is a reason for the user, with no secret.
    pub async fn connect(
        name: &str,
        settings: ServerSettings,
        config: &Config,
    ) -> Result<Self, String> {
        let limit = seconds(settings.startup_timeout_sec, STARTUP_SECONDS);
        let mut process = None;
        let opening = async {
            let service = match (&settings.command, &settings.url) {
                (Some(program), _) => {
                    let trace = Trace::of(&format!("mcp {name}")).map_err(|error| error.message)?;
                    let mut command = command(program, &settings, config);
                    let (peer, stdin, stdout) = Peer::spawn(&mut command, Orphan::Signalled, trace)
                        .map_err(|error| error.message)?;
                    process = Some(peer);
                    introduction().serve((stdout, stdin)).await
                }
                (None, Some(url)) => introduction().serve(over_http(url, &settings)?).await,
                (None, None) => return Err("its entry has no `command` and no `url`".to_owned()),
            };
            let service = service.map_err(|cause| http::root_cause(&cause))?;
            let has_tools =
                service.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
            let tools = if has_tools { service.list_all_tools().await } else { Ok(Vec::new()) };
            Ok((service, tools.map_err(|cause| http::root_cause(&cause))?))
        };
        let late = |_| format!("it did not answer within {}", text::duration(limit));
        match process::timeout(limit, opening).await.map_err(late)? {
            Ok((service, mut tools)) => {
                tools.retain(|tool| settings.offers(&tool.name));
                Ok(Self { service, process, settings, tools })
            }
            Err(cause) => Err(explain(cause, &mut process, &settings).await),
        }
    }

    pub fn is_open(&mut self) -> bool {
        !self.service.is_transport_closed() && self.process.as_mut().is_none_or(Peer::is_running)
    }

    /// Dropping the future tells the server to stop the call.
    pub async fn call(&mut self, tool: &str, arguments: Object) -> Result<CallToolResult, String> {
        let limit = seconds(self.settings.tool_timeout_sec, TOOL_SECONDS);
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
        let calling = async {
            let sent =
                self.service.send_cancellable_request(request, PeerRequestOptions::no_options());
            let mut open = OpenCall(None);
            let handle = open.0.insert(sent.await.map_err(|cause| http::root_cause(&cause))?);
            let reply = (&mut handle.rx).await;
            open.0 = None;
            match reply {
                Ok(Ok(ServerResult::CallToolResult(result))) => Ok(result),
                Ok(Ok(_)) => Err("the server's reply is not a tool's result".to_owned()),
                Ok(Err(cause)) => Err(http::root_cause(&cause)),
                Err(_) => Err("the server closed the connection".to_owned()),
            }
        };
        let late = |_| format!("the tool did not answer within {}", text::duration(limit));
        let result = process::timeout(limit, calling).await.map_err(late)?;
        result.map_err(|cause| masked(&cause, &self.settings))
    }

    pub async fn close(self) {
        let _ = process::timeout(EXIT_GRACE, self.service.cancel()).await;
        if let Some(process) = self.process {
            process.stop(EXIT_GRACE).await;
        }
    }
}

struct OpenCall(Option<RequestHandle<RoleClient>>);

impl Drop for OpenCall {
    fn drop(&mut self) {
        if let Some(handle) = self.0.take() {
            tokio::spawn(handle.cancel(None));
        }
    }
}

fn seconds(set: Option<f64>, usual: f64) -> Duration {
    let set = set.and_then(|seconds| Duration::try_from_secs_f64(seconds.min(1e6)).ok());
    set.unwrap_or(Duration::from_secs_f64(usual))
}

fn introduction() -> ClientConfig {
    let codexa = Implementation::new("codexa", env!("CARGO_PKG_VERSION"));
    ClientConfig::new(ClientCapabilities::default(), codexa)
}

fn command(program: &str, settings: &ServerSettings, config: &Config) -> Command {
    let mut command = Command::new(program);
    command.args(&settings.args).env_clear();
    for name in USUAL_VARIABLES.split_whitespace().chain(settings.passed_variables()) {
        command.envs(std::env::var_os(name).map(|value| (name, value)));
    }
    command.env("PATH", process::search_path(Some(&config.workspace))).envs(&settings.env);
    command.current_dir(config.workspace.join(settings.cwd.clone().unwrap_or_default()));
    command
}

fn over_http(
    url: &str,
    settings: &ServerSettings,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let address = url.parse().map_err(|_| "its `url` is not an address".to_owned())?;
    let client = http::client(&address).map_err(|error| error.message)?;
    let mut options = StreamableHttpClientTransportConfig::with_uri(url);
    if let Some(variable) = &settings.bearer_token_env_var {
        options.auth_header = Some(env_text(variable).ok_or(format!("{variable} is not set"))?);
    }
    let from_variables = settings.env_http_headers.iter();
    let from_variables =
        from_variables.filter_map(|(name, variable)| Some((name.clone(), env_text(variable)?)));
    for (name, value) in settings.http_headers.clone().into_iter().chain(from_variables) {
        let header = HeaderName::try_from(&name).ok().zip(HeaderValue::try_from(value).ok());
        options.custom_headers.extend([header.ok_or(format!("its header {name} is not valid"))?]);
    }
    Ok(StreamableHttpClientTransport::with_client(client, options))
}

/// A server that has exited has usually said why.
async fn explain(
    mut cause: String,
    process: &mut Option<Peer>,
    settings: &ServerSettings,
) -> String {
    if let Some(peer) = process
        && process::timeout(EXIT_GRACE, peer.exited()).await.is_ok()
    {
        cause = peer.death("it").await.message;
    }
    masked(&cause, settings)
}

/// An error can repeat the address, a header or a variable.
fn masked(cause: &str, settings: &ServerSettings) -> String {
    let values = settings.env.values().chain(settings.http_headers.values()).chain(&settings.url);
    let secrets = values.filter(|value| value.len() >= 8);
    text::redact(&secrets.fold(cause.to_owned(), |text, secret| text.replace(secret, text::MASK)))
}

//! The language server: the protocol's life cycle, and the order in which work is done.
//!
//! Every message that has arrived is handled before a library is checked, so a burst of edits costs one check.

mod answers;
mod client;
mod positions;
mod project;
mod session;
mod transport;
mod workspace;

use gen_lsp_types::{InitializeRequest, LspNotificationMethod, LspRequestMethod};
use lsp_server::{ErrorCode, Message, Request, ResponseError};
use serde_json::Value;
use session::Session;
use std::io;
use std::time::Duration;
use transport::{Inbox, Incoming, failure};

/// A large library gets its full check when typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(400);

enum Stage {
    Uninitialized,
    Serving(Box<Session>),
    ShutDown,
}

/// True if the editor asked it to shut down before it left.
pub(crate) fn serve() -> io::Result<bool> {
    let mut inbox = Inbox::of_stdin();
    let mut stage = Stage::Uninitialized;
    loop {
        if inbox.is_empty()
            && let Stage::Serving(session) = &mut stage
        {
            session.check_quickly()?;
        }
        match (inbox.next(PAUSE), &mut stage) {
            (Incoming::Closed, _) => break,
            (Incoming::Message(Message::Notification(notification)), stage) => {
                if LspNotificationMethod::from(notification.method.as_str()) == LspNotificationMethod::Exit {
                    break;
                }
                if let Stage::Serving(session) = stage {
                    session.hear(notification)?;
                }
            }
            (Incoming::Message(Message::Request(request)), stage) => {
                let id = request.id.clone();
                transport::respond(id, stage.answer(request))?;
            }
            (Incoming::Cancelled(id), _) => {
                transport::respond(id, Err(failure(ErrorCode::RequestCanceled, "the request was cancelled")))?;
            }
            (Incoming::Unreadable(error), _) => transport::refuse_unreadable(&error)?,
            (Incoming::Pause, Stage::Serving(session)) => session.check_fully()?,
            (Incoming::Pause | Incoming::Message(Message::Response(_)), _) => {}
        }
    }
    Ok(matches!(stage, Stage::ShutDown))
}

impl Stage {
    fn answer(&mut self, request: Request) -> Result<Value, ResponseError> {
        match (&mut *self, LspRequestMethod::from(request.method.as_str())) {
            (Self::Uninitialized, LspRequestMethod::Initialize) => {
                transport::serve::<InitializeRequest>(request.params, |params| {
                    let client = client::Client::new(&params.capabilities);
                    *self = Self::Serving(Box::new(Session::new(client, client::folders(params))));
                    client.greeting()
                })
            }
            (Self::Uninitialized, _) => Err(failure(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Self::ShutDown, _) => Err(failure(ErrorCode::InvalidRequest, "the server has shut down")),
            (Self::Serving(_), LspRequestMethod::Initialize) => {
                Err(failure(ErrorCode::InvalidRequest, "the server is initialized already"))
            }
            (Self::Serving(_), LspRequestMethod::Shutdown) => {
                *self = Self::ShutDown;
                Ok(Value::Null)
            }
            (Self::Serving(session), method) => session.answer(method, request.params),
        }
    }
}

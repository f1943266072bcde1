//! Messages in and out. A thread reads ahead, so that the server can see all that is waiting for it.

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response, ResponseError};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

pub(super) enum Incoming {
    Message(Message),
    /// A request that was cancelled while it waited.
    Cancelled(RequestId),
    Unreadable(io::Error),
    /// Nothing has come for a while.
    Pause,
    Closed,
}

pub(super) struct Inbox {
    reader: Receiver<Incoming>,
    waiting: VecDeque<Incoming>,
}

impl Inbox {
    pub fn of_stdin() -> Self {
        let (sender, reader) = mpsc::channel();
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            loop {
                let incoming = match Message::read(&mut input) {
                    Ok(Some(message)) => Incoming::Message(message),
                    Err(error) if error.kind() == io::ErrorKind::InvalidData => Incoming::Unreadable(error),
                    Ok(None) | Err(_) => return,
                };
                if sender.send(incoming).is_err() {
                    return;
                }
            }
        });
        Self { reader, waiting: VecDeque::new() }
    }

    pub fn is_empty(&mut self) -> bool {
        self.drain();
        self.waiting.is_empty()
    }

    pub fn next(&mut self, patience: Duration) -> Incoming {
        while self.is_empty() {
            match self.reader.recv_timeout(patience) {
                Ok(incoming) => self.push(incoming),
                Err(RecvTimeoutError::Timeout) => return Incoming::Pause,
                Err(RecvTimeoutError::Disconnected) => return Incoming::Closed,
            }
        }
        self.waiting.pop_front().unwrap_or(Incoming::Pause)
    }

    fn drain(&mut self) {
        while let Ok(incoming) = self.reader.try_recv() {
            self.push(incoming);
        }
    }

    /// A cancellation overtakes the queue. One that comes after its request was answered does nothing.
    fn push(&mut self, incoming: Incoming) {
        let Some(id) = cancelled_by(&incoming) else { return self.waiting.push_back(incoming) };
        let is_it = |waiting: &&mut Incoming| matches!(waiting, Incoming::Message(Message::Request(request)) if request.id == id);
        if let Some(request) = self.waiting.iter_mut().find(is_it) {
            *request = Incoming::Cancelled(id);
        }
    }
}

fn cancelled_by(incoming: &Incoming) -> Option<RequestId> {
    let Incoming::Message(Message::Notification(notification)) = incoming else { return None };
    if lsp::LspNotificationMethod::from(notification.method.as_str()) != lsp::LspNotificationMethod::CancelRequest {
        return None;
    }
    serde_json::from_value(notification.params.get("id")?.clone()).ok()
}

pub(super) fn failure(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

/// Answers a request of the kind `R`, unless its parameters are malformed.
pub(super) fn serve<R: lsp::Request>(
    params: Value,
    answer: impl FnOnce(R::Params) -> R::Result,
) -> Result<Value, ResponseError> {
    let params = serde_json::from_value(params).map_err(|error| failure(ErrorCode::InvalidParams, error))?;
    serde_json::to_value(answer(params)).map_err(|error| failure(ErrorCode::InternalError, error))
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub(super) fn respond(id: RequestId, response_result: Result<Value, ResponseError>) -> io::Result<()> {
    send(Response { id, response_result })
}

pub(super) fn notify<N: lsp::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.into(), params))
}

/// The server asks each thing once and needs no answer, so the method serves as the id.
pub(super) fn request<R: lsp::Request>(params: R::Params) -> io::Result<()> {
    send(Request::new(String::from(R::METHOD).into(), R::METHOD.into(), params))
}

/// JSON-RPC answers this with a null id, which `Response` cannot hold.
pub(super) fn refuse_unreadable(error: &io::Error) -> io::Result<()> {
    let text = json!({ "jsonrpc": "2.0", "id": null, "error": failure(ErrorCode::ParseError, error) }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
    output.flush()
}

class UndiciError extends Error {
  override name = "UndiciError";
  code = "UND_ERR";
}

/** Each of undici's errors, by its name without "Error", with its code without "UND_ERR_". */
const codes = {
  Abort: "ABORT", RequestAborted: "ABORTED", ConnectTimeout: "CONNECT_TIMEOUT", HeadersTimeout: "HEADERS_TIMEOUT", BodyTimeout: "BODY_TIMEOUT",
  HeadersOverflow: "HEADERS_OVERFLOW", InvalidArgument: "INVALID_ARG", InvalidReturnValue: "INVALID_RETURN_VALUE", Informational: "INFO",
  ClientDestroyed: "DESTROYED", ClientClosed: "CLOSED", Socket: "SOCKET", NotSupported: "NOT_SUPPORTED", Response: "RESPONSE", RequestRetry: "REQ_RETRY",
  ResponseStatusCode: "RESPONSE_STATUS_CODE", ResponseExceededMaxSize: "RES_EXCEEDED_MAX_SIZE", SecureProxyConnection: "PRX_TLS",
  RequestContentLengthMismatch: "REQ_CONTENT_LENGTH_MISMATCH", ResponseContentLengthMismatch: "RES_CONTENT_LENGTH_MISMATCH",
};

export const errors: Record<string, new (message?: string) => Error> = { UndiciError };

for (const [kind, code] of Object.entries(codes)) {
  errors[`${kind}Error`] = class extends UndiciError {
    override name = kind === "RequestAborted" ? "AbortError" : `${kind}Error`;
    override code = `UND_ERR_${code}`;

    constructor(message = `${kind.replace(/\B[A-Z]/g, " $&")} Error`) {
      super(message);
    }
  };
}

import * as documents from "./documents.mjs";
import * as logging from "./logging.mjs";
import * as options from "./options.mjs";
import { serve } from "./scenarios.mjs";
import * as sdk from "./sdk.mjs";
import * as wrappers from "./wrappers.mjs";

serve({ ...documents, ...logging, ...options, ...sdk, ...wrappers });

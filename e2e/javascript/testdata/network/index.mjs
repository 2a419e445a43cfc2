import * as clients from "./clients.mjs";
import * as requests from "./requests.mjs";
import { serve } from "./scenarios.mjs";
import * as sockets from "./sockets.mjs";

serve({ ...sockets, ...requests, ...clients });

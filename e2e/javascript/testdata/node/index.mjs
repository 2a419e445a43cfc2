import * as data from "./data.mjs";
import * as loop from "./loop.mjs";
import { serve } from "./scenarios.mjs";

serve({ ...data, ...loop });

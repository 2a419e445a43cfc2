import * as options from "./options.mjs";
import { serve } from "./scenarios.mjs";

serve({ ...options });

import * as modules from "./modules.mjs";
import { serve } from "./scenarios.mjs";
import * as web from "./web.mjs";

serve({ ...modules, ...web });

// Starts the player on the slides that are in the page.

import { attachControls } from "../player/controls.js";
import { byId } from "../player/dom.js";
import { Player } from "../player/player.js";
import { openDeck } from "./deck.js";

attachControls(new Player(openDeck(JSON.parse(byId("deck").textContent ?? ""))));

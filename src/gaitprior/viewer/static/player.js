// The panes and their controls. It runs after the other scripts, inside player.html.

const BACKGROUND = "#f3f5f8";
const BELT = { lengthM: 2.5, widthM: 0.9, marks: 5 };
const DISTANCE_M = 4.4;
const RANGE_M = { nearest: 1, furthest: 12 };
const LEAST_ASPECT = 0.68; // a narrower view zooms out, so that a stride still fits
const BOTH_SIDES = 2; // THREE.DoubleSide
const FINGER_PX = 10;
// What each key adds to the azimuth and the polar angle, in degrees, and its factor on the distance.
const KEYS = {
  ArrowLeft: [10, 0, 1],
  ArrowRight: [-10, 0, 1],
  ArrowUp: [0, 10, 1],
  ArrowDown: [0, -10, 1],
  "+": [0, 0, 0.85],
  "=": [0, 0, 0.85],
  "-": [0, 0, 1 / 0.85],
};
const TARGET = new THREE.Vector3(0, 0.85, 0);

/** A list of the gaits, and a view of the chosen one. */
class Pane {
  cycles = 0;

  constructor(player) {
    this.player = player;
    this.element = player.find("template").content.firstElementChild.cloneNode(true);
    this.find = (selector) => this.element.querySelector(selector);
    this.canvas = this.find("canvas");
    this.renderer = new THREE.WebGLRenderer({ canvas: this.canvas, antialias: true });
    this.renderer.shadowMap.enabled = true;
    this.buildScene();
    this.buildList();
    player.find(".gp-panes").append(this.element);
    this.listen();
  }

  buildScene() {
    const sun = new THREE.DirectionalLight("white", 1.3);
    sun.position.set(0.8, 5, 0.6);
    sun.castShadow = true;
    sun.shadow.radius = 3;
    Object.assign(sun.shadow.camera, { left: -1.5, right: 1.5, top: 1.5, bottom: -1.5 });
    const flat = (lengthM, material) => {
      material.depthWrite = false; // the belt, its marks and the shadow lie in one plane
      const strip = new THREE.PlaneGeometry(lengthM, BELT.widthM).rotateX(-Math.PI / 2);
      return new THREE.Mesh(strip, material);
    };
    const belt = flat(BELT.lengthM, new THREE.MeshBasicMaterial({ color: "#e2e6ec" }));
    belt.renderOrder = -2;
    const paint = new THREE.MeshBasicMaterial({ color: "#c3cad3" });
    this.marks = Array.from({ length: BELT.marks }, () => flat(0.02, paint));
    for (const mark of this.marks) mark.renderOrder = -1;
    const shadow = flat(BELT.lengthM, new THREE.ShadowMaterial({ opacity: 0.16 }));
    shadow.receiveShadow = true;
    this.headlight = new THREE.DirectionalLight("white", 1.1);
    this.scene = new THREE.Scene();
    this.scene.background = new THREE.Color(BACKGROUND);
    const sky = new THREE.HemisphereLight("white", "#8a8f99", 1.3);
    // The ground and the body on it, in a solution's axes: on a slope, x runs along the ground.
    this.treadmill = new THREE.Group().add(belt, shadow, ...this.marks);
    this.world = new THREE.Group().add(this.treadmill);
    this.scene.add(sky, sun, this.headlight, this.world);
    const side = new THREE.MeshBasicMaterial({ color: "#c3cad3", side: BOTH_SIDES });
    this.banks = [-1, 1].map((sign) => {
      const bank = new THREE.Mesh(new THREE.PlaneGeometry(), side);
      bank.position.z = (sign * BELT.widthM) / 2;
      bank.frustumCulled = false;
      bank.renderOrder = -3;
      return bank;
    });
    side.depthWrite = false;
    this.scene.add(...this.banks);
  }

  /** Under each edge of the belt, a wedge reaches down to the level. */
  tilt(slopeRad) {
    this.world.rotation.z = slopeRad;
    const [x, y] = [Math.cos, Math.sin].map((part) => (part(slopeRad) * BELT.lengthM) / 2);
    for (const { geometry } of this.banks) {
      const { position } = geometry.attributes;
      position.set([-x, -y, 0, x, y, 0, -x, -Math.abs(y), 0, x, -Math.abs(y), 0]);
      position.needsUpdate = true;
    }
  }

  buildList() {
    this.list = this.find("select");
    const groups = new Map();
    this.player.data.gaits.forEach(({ label, failure }, number) => {
      const name = label.slice(0, Math.max(label.indexOf("/"), 0));
      if (name && !groups.has(name)) {
        groups.set(name, this.list.appendChild(document.createElement("optgroup")));
        groups.get(name).label = name;
      }
      const text = failure ? `${label} (not converged)` : label;
      (groups.get(name) ?? this.list).append(new Option(text, number));
    });
  }

  listen() {
    const { canvas, player } = this;
    this.list.onchange = () => player.choose(this, Number(this.list.value));
    // The wheel scrolls the page until the reader has turned to the view.
    const guard = (event) => event.ctrlKey || canvas.matches(":focus") || event.stopPropagation();
    this.element.addEventListener("wheel", guard, { capture: true, passive: true });
    const orbit = new THREE.OrbitControls(player.camera, canvas);
    Object.assign(orbit, { enablePan: false, target: TARGET });
    Object.assign(orbit, { minDistance: RANGE_M.nearest, maxDistance: RANGE_M.furthest });
    canvas.style.touchAction = "pan-y"; // a finger that moves up or down scrolls the page
    orbit.addEventListener("change", () => player.redraw());
    canvas.onpointermove = (event) => event.buttons || player.point(this.partAt(event));
    canvas.onpointerleave = () => player.point(undefined);
    canvas.onpointerdown = (event) => (this.pressed = event);
    canvas.onpointerup = (event) => {
      const { clientX, clientY } = this.pressed ?? {};
      if (!(Math.hypot(event.clientX - clientX, event.clientY - clientY) < FINGER_PX)) return;
      player.pick(this.partAt(event, event.pointerType === "touch" ? FINGER_PX : 0));
    };
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === " ") player.play(!player.playing);
      else if (event.key in KEYS) player.orbit(...KEYS[event.key]);
      else return;
      event.preventDefault();
    };
    canvas.addEventListener("webglcontextrestored", () => player.redraw());
    new ResizeObserver(() => player.redraw()).observe(canvas);
  }

  async show(number) {
    const { data } = this.player;
    const gait = data.gaits[number];
    this.list.value = this.number = number;
    const curves = await decodeCurves(gait, data);
    const terrain = gait.terrain && (await Terrain.decode(gait.terrain));
    if (this.number !== number) return; // another was chosen in the meantime
    const shape = data.bodies[gait.body];
    this.body?.removeFromParent().dispose();
    this.gait = gait;
    this.body = new Body(shape, gait.gear, curves, data.style);
    this.body.rotation.y = -gait.headingRad;
    this.world.add(this.body);
    this.terrain?.removeFromParent().dispose();
    this.terrain = terrain;
    if (terrain) this.world.add(terrain);
    for (const part of [this.treadmill, ...this.banks]) part.visible = !terrain;
    this.tilt(gait.slopeRad);
    this.canvas.setAttribute("aria-label", `${gait.title}. The arrow keys orbit; + and - zoom.`);
    this.find(".gp-title").textContent = gait.title;
    this.find(".gp-failure").textContent = gait.failure && `Not converged: ${gait.failure}`;
    this.find(".gp-undrawn").textContent = shape.undrawn.length
      ? `Muscles of unknown name, not drawn: ${shape.undrawn.length}`
      : "";
    this.player.tellApart();
    this.player.redraw();
  }

  /** The name of the muscle or gear at an event's place, or else within so many pixels of it. */
  partAt({ offsetX, offsetY }, reachPx = 0) {
    if (!this.body) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { muscles, gear, flesh } = this.body;
    const solid = [...muscles, ...gear, ...flesh.filter(({ material }) => !material.transparent)];
    const ray = new THREE.Raycaster();
    const around = reachPx ? [[1, 0], [-1, 0], [0, 1], [0, -1]] : [];
    for (const [right, down] of [[0, 0], ...around]) {
      const [x, y] = [offsetX + right * reachPx, offsetY + down * reachPx];
      const at = new THREE.Vector2((2 * x) / width - 1, 1 - (2 * y) / height);
      ray.setFromCamera(at, this.player.camera);
      const name = ray.intersectObjects(solid, false)[0]?.object.name;
      if (name) return name;
    }
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!this.body || !width) return;
    const { camera } = this.player;
    const density = Math.min(devicePixelRatio, 2);
    const [across, down] = [width, height].map((length) => Math.round(length * density));
    if (this.canvas.width !== across || this.canvas.height !== down) {
      this.renderer.setSize(across, down, false);
    }
    camera.aspect = width / height;
    camera.zoom = Math.min(1, camera.aspect / LEAST_ASPECT);
    camera.updateProjectionMatrix();
    this.headlight.position.subVectors(camera.position, TARGET);
    const laps = (this.cycles * this.gait.strideS * this.gait.speedMps) / BELT.lengthM;
    this.marks.forEach(({ position }, n) => {
      position.x = BELT.lengthM * (0.5 - ((laps + n / BELT.marks) % 1));
    });
    this.body.seeThrough = this.player.find(".gp-see-through").checked;
    // A motion that does not repeat stops at its last sample, and jumps back.
    const last = 1 - 1 / (this.gait.samples ?? this.player.data.samples);
    const cycles = this.gait.repeats ? this.cycles : Math.min(this.cycles % 1, last);
    this.body.pose(cycles);
    this.terrain?.follow(cycles);
    const { pointed, picked } = this.player;
    this.find(".gp-pointed").textContent = this.body.describe(pointed ?? picked);
    this.renderer.render(this.scene, camera);
  }
}

/** The clock and the camera, which the panes share. It draws only when something has changed. */
class Player {
  camera = new THREE.PerspectiveCamera(28, 1, 0.1, 40);

  constructor(root, data) {
    Object.assign(this, { root, data, find: (selector) => root.querySelector(selector) });
    this.panes = data.gaits.slice(0, 2).map(() => new Pane(this));
    this.find(".gp-stage").hidden = false;
    this.find(".gp-in-step").parentElement.hidden = this.panes.length < 2;
    this.listMuscles();
    this.lookFrom(30);
    this.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.listen();
    this.panes.forEach((pane, number) => pane.show(number));
  }

  listen() {
    this.find(".gp-play").onclick = () => this.play(!this.playing);
    this.find(".gp-muscle").onchange = ({ target }) => this.pick(target.value || undefined);
    this.find(".gp-scrub").oninput = ({ target }) => {
      for (const pane of this.panes) pane.cycles = target.value / 100;
      this.play(false);
    };
    for (const box of this.root.querySelectorAll("[type=checkbox]")) {
      box.onchange = () => this.redraw();
    }
    for (const button of this.root.querySelectorAll("[data-azimuth]")) {
      button.onclick = () => this.lookFrom(Number(button.dataset.azimuth));
    }
    new IntersectionObserver((entries) => {
      this.inSight = entries.at(-1).isIntersecting;
      this.redraw();
    }).observe(this.root);
  }

  listMuscles() {
    const names = Object.entries(Object.assign({}, ...this.data.bodies.map((body) => body.names)));
    names.sort(([, a], [, b]) => a.localeCompare(b));
    this.find(".gp-muscle").append(...names.map(([name, words]) => new Option(words, name)));
  }

  /** If the other pane has that gait, the two change places. */
  choose(pane, number) {
    this.panes.find((other) => other !== pane && other.number === number)?.show(pane.number);
    pane.show(number);
  }

  tellApart() {
    const gaits = this.panes.map(({ number }) => this.data.gaits[number]);
    this.panes.forEach((pane, n) => {
      const [own, other] = [gaits[n], gaits[1 - n]];
      pane.find(".gp-label").textContent = ownPartOfLabel(own, other);
      pane.find(".gp-own").replaceChildren(...ownSettings(own, other));
    });
    this.find(".gp-differences").replaceChildren(...measureCells(this.data.measures, gaits));
    this.find(".gp-gear").replaceChildren(...gearLegend(this.data.style.gearColors, gaits));
  }

  /** The muscle or gear under the pointer. While there is one, it is named in place of the picked. */
  point(name) {
    if (name === this.pointed) return;
    this.pointed = name;
    this.redraw();
  }

  pick(name) {
    const list = this.find(".gp-muscle");
    list.value = this.picked = name;
    list.selectedIndex = Math.max(list.selectedIndex, 0);
    this.redraw();
  }

  play(playing) {
    this.playing = playing;
    this.find(".gp-play").textContent = playing ? "Pause" : "Play";
    this.redraw();
  }

  /** The azimuth is in degrees, from the body's right towards its front. */
  lookFrom(azimuth, polar = 81, distanceM = DISTANCE_M) {
    const angles = [polar, azimuth].map((degrees) => (degrees * Math.PI) / 180);
    this.camera.position.setFromSphericalCoords(distanceM, ...angles).add(TARGET);
    this.camera.lookAt(TARGET);
    this.redraw();
  }

  orbit(azimuth, polar, factor) {
    const from = this.camera.position.clone().sub(TARGET);
    const degrees = (radians) => (radians * 180) / Math.PI;
    const within = (low, value, high) => Math.max(low, Math.min(value, high));
    this.lookFrom(
      degrees(Math.atan2(from.x, from.z)) + azimuth,
      within(1, degrees(from.angleTo(UP)) + polar, 179),
      within(RANGE_M.nearest, from.length() * factor, RANGE_M.furthest),
    );
  }

  redraw() {
    this.request ??= requestAnimationFrame((timeMs) => {
      this.request = null;
      const running = this.playing && this.inSight;
      this.advance(running ? Math.min((timeMs - (this.lastMs ?? timeMs)) / 1000, 0.25) : 0);
      this.lastMs = running ? timeMs : null;
      for (const pane of this.panes) pane.draw();
      if (running) this.redraw();
    });
  }

  advance(seconds) {
    const [first] = this.panes;
    for (const pane of this.panes.filter(({ gait }) => gait)) {
      if (pane !== first && this.find(".gp-in-step").checked) pane.cycles = first.cycles;
      else pane.cycles += (seconds * this.find(".gp-rate").value) / pane.gait.strideS;
    }
    const percent = 100 * (first.cycles % 1);
    this.find(".gp-scrub").value = percent;
    this.find(".gp-percent").textContent = `${Math.floor(percent + 1e-6)} %`;
  }
}

/** Why this browser cannot show the gaits, if it cannot. */
function obstacle(data) {
  if (!data.gaits.length) return "There is no gait to play.";
  if (!window.DecompressionStream) return "The 3D player needs a browser of 2023 or later.";
  if (!document.createElement("canvas").getContext("webgl2")) {
    return (
      "The 3D player needs WebGL 2, which this browser lacks or has turned off. Turn on graphics " +
      "acceleration in its settings, or try another browser. The rest of the page works without it."
    );
  }
}

function start(root) {
  const data = JSON.parse(root.querySelector('[type="application/json"]').textContent);
  const message = obstacle(data);
  if (message) {
    Object.assign(root.querySelector("[role=alert]"), { textContent: message, hidden: false });
  } else {
    root.player = new Player(root, data);
  }
  document.addEventListener("click", (event) => {
    const wanted = event.target.closest?.("[data-play]")?.dataset.play;
    const number = data.gaits.findIndex(({ label }) => label === wanted);
    if (number < 0) return;
    event.preventDefault();
    root.scrollIntoView();
    if (!root.player) return;
    const [pane] = root.player.panes;
    root.player.choose(pane, number);
    root.player.play(true);
    pane.list.focus({ preventScroll: true });
  });
}

start(document.currentScript.parentElement);

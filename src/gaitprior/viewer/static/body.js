// One gait's body as meshes, from the data of player.py. Lengths are in metres.

const FLESH_COLOR = "#c0c8d2";
const HIGHLIGHT = "#1c3f66";
const ROUNDING_M = 0.012; // over which a part's surface passes from one ball to the next
const MARKER = { color: "#111111", radiusM: 0.014 };
const MUSCLE_RINGS = 20;
const MUSCLE_SIDES = 10;
const UP = new THREE.Vector3(0, 1, 0);

async function decodeDifferences(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Int16Array(await new Response(inflated).arrayBuffer());
}

/** A gait's curves, by kind. Each is an array with a value for each sample of the cycle. */
async function decodeCurves(gait, { bodies, samples, steps }) {
  const differences = await decodeDifferences(gait.curves);
  const { coordinates, muscles } = bodies[gait.body];
  const counts = {
    positions: coordinates.length,
    shades: Object.keys(muscles).length,
    forces: 6,
    centres: 6,
    markers: 3 * gait.markers,
  };
  const curves = {};
  let next = 0;
  for (const [kind, step] of Object.entries(steps)) {
    curves[kind] = Array.from({ length: counts[kind] }, () => {
      let sum = 0;
      return Array.from({ length: gait.samples ?? samples }, () => step * (sum += differences[next++]));
    });
  }
  return curves;
}

/** A periodic curve's value after a number of cycles. */
function valueAt(curve, cycles) {
  const place = (cycles % 1) * curve.length;
  const before = Math.floor(place);
  return curve[before] + (place - before) * (curve[(before + 1) % curve.length] - curve[before]);
}

/** Each segment's frame in the world, by name, given the coordinates by name. */
function forwardKinematics(segments, positions) {
  const frames = new Map([["ground", new THREE.Matrix4()]]);
  const step = new THREE.Matrix4();
  for (const { name, parent, joint } of segments) {
    const frame = frames.get(parent).clone();
    for (const move of joint) {
      const position = positions.get(move.coordinate) ?? 0;
      const amount = move.polynomial.reduceRight((sum, factor) => sum * position + factor);
      const axis = new THREE.Vector3(...move.axis);
      if (move.kind === "rotation") step.makeRotationAxis(axis, amount);
      else step.makeTranslation(axis.multiplyScalar(amount));
      frame.multiply(step);
    }
    frames.set(name, frame);
  }
  return frames;
}

/** A mesh whose vertices follow a few balls, which ride on the skeleton. */
class Skin extends THREE.Mesh {
  constructor(geometry, balls, color) {
    super(geometry, new THREE.MeshPhongMaterial({ color, specular: "#181818", shininess: 25 }));
    this.balls = balls;
    this.radii = balls.map((ball) => ball[4]);
    this.castShadow = true;
    this.frustumCulled = false;
  }

  pose(frames) {
    const centres = this.balls.map(([segment, x, y, z]) =>
      new THREE.Vector3(x, y, z).applyMatrix4(frames.get(segment)),
    );
    const { position, normal } = this.geometry.attributes;
    this.wrap(centres, frames.get(this.balls[0][0]), position, normal);
    position.needsUpdate = normal.needsUpdate = true;
    this.geometry.boundingSphere = null;
  }
}

/** The hull of its balls: each vertex of a sphere goes to the ball that is furthest its way. */
class Flesh extends Skin {
  constructor(balls, color = FLESH_COLOR) {
    super(new THREE.SphereGeometry(1, 32, 24), balls, color);
    this.directions = this.geometry.attributes.normal.clone();
  }

  wrap(centres, frame, position, normal) {
    const [direction, point] = [new THREE.Vector3(), new THREE.Vector3()];
    for (let vertex = 0; vertex < position.count; vertex++) {
      direction.fromBufferAttribute(this.directions, vertex).transformDirection(frame);
      const origin = direction.dot(centres[0]);
      let total = 0;
      point.set(0, 0, 0);
      centres.forEach((centre, ball) => {
        const weight = Math.exp((direction.dot(centre) - origin + this.radii[ball]) / ROUNDING_M);
        point.addScaledVector(centre, weight).addScaledVector(direction, weight * this.radii[ball]);
        total += weight;
      });
      position.setXYZ(vertex, point.x / total, point.y / total, point.z / total);
      normal.setXYZ(vertex, direction.x, direction.y, direction.z);
    }
  }
}

/** A piece of a load or device. Where the body hides it, it shows faintly. */
class Gear extends Flesh {
  constructor(name, balls, color) {
    super(balls, color);
    this.name = name;
    const faint = { color, opacity: 0.25, transparent: true, depthTest: false };
    this.add(new THREE.Mesh(this.geometry, new THREE.MeshBasicMaterial(faint)));
    this.children[0].frustumCulled = false;
  }
}

/** A tube through its balls, as thick as they are. */
class Muscle extends Skin {
  constructor(name, balls) {
    super(new THREE.CylinderGeometry(1, 1, 1, MUSCLE_SIDES, MUSCLE_RINGS, true), balls, "white");
    this.name = name;
    const radii = this.radii.map((radius) => new THREE.Vector3(radius, 0, 0));
    const girth = new THREE.CatmullRomCurve3(radii, false, "catmullrom");
    this.ringRadii = girth.getPoints(MUSCLE_RINGS).map((point) => point.x);
  }

  wrap(centres, frame, position, normal) {
    const rings = new THREE.CatmullRomCurve3(centres).getPoints(MUSCLE_RINGS);
    const across = new THREE.Vector3(1, 0, 0).transformDirection(frame);
    const [along, third, point] = [0, 0, 0].map(() => new THREE.Vector3());
    let vertex = 0;
    rings.forEach((centre, ring) => {
      along.subVectors(rings[ring + 1] ?? centre, rings[ring - 1] ?? centre).normalize();
      third.crossVectors(along, across).normalize();
      across.crossVectors(third, along);
      for (let side = 0; side <= MUSCLE_SIDES; side++, vertex++) {
        const angle = (-2 * Math.PI * side) / MUSCLE_SIDES;
        point.copy(across).multiplyScalar(Math.cos(angle)).addScaledVector(third, Math.sin(angle));
        normal.setXYZ(vertex, point.x, point.y, point.z);
        point.multiplyScalar(this.ringRadii[ring]).add(centre);
        position.setXYZ(vertex, point.x, point.y, point.z);
      }
    });
  }
}

class Arrow extends THREE.Group {
  constructor(color) {
    super();
    // Drawn over the body, since the force mostly runs through the leg.
    const material = new THREE.MeshBasicMaterial({ color, depthTest: false, transparent: true });
    this.renderOrder = 1;
    const shaft = new THREE.CylinderGeometry(0.009, 0.009, 1).translate(0, 0.5, 0);
    this.shaft = new THREE.Mesh(shaft, material);
    this.head = new THREE.Mesh(new THREE.ConeGeometry(0.32, 1).translate(0, 0.5, 0), material);
    this.add(this.shaft, this.head);
  }

  point(from, vector) {
    const length = vector.length();
    const head = Math.min(0.09, length / 2);
    this.visible = length > 0.01;
    this.position.copy(from);
    this.quaternion.setFromUnitVectors(UP, vector.normalize());
    this.shaft.scale.y = this.head.position.y = length - head;
    this.head.scale.setScalar(head);
  }
}

class Body extends THREE.Group {
  constructor(shape, gear, curves, style) {
    super();
    Object.assign(this, { shape, curves, style });
    this.colors = style.colors.map((color) => new THREE.Color(color));
    this.flesh = shape.flesh.map((balls) => new Flesh(balls));
    this.muscles = Object.entries(shape.muscles).map(([name, balls]) => new Muscle(name, balls));
    this.gear = gear.flatMap(({ kind, name, hulls }) =>
      hulls.map((balls) => new Gear(name, balls, style.gearColors[kind])),
    );
    this.arrows = [new Arrow(style.arrowColor), new Arrow(style.arrowColor)];
    const ball = new THREE.SphereGeometry(MARKER.radiusM);
    const paint = new THREE.MeshBasicMaterial({ color: MARKER.color, depthTest: false });
    paint.transparent = true; // so that it is drawn last, over the body
    const length = curves.markers.length / 3;
    this.markers = Array.from({ length }, () => new THREE.Mesh(ball, paint));
    this.add(...this.flesh, ...this.muscles, ...this.gear, ...this.arrows, ...this.markers);
  }

  pose(cycles) {
    const { positions, shades, forces, centres, markers } = this.curves;
    const now = (curve) => valueAt(curve, cycles);
    const named = new Map(this.shape.coordinates.map((name, n) => [name, now(positions[n])]));
    this.frames = forwardKinematics(this.shape.segments, named);
    for (const skin of [...this.flesh, ...this.muscles, ...this.gear]) skin.pose(this.frames);
    this.muscles.forEach((muscle, n) => {
      const shade = now(shades[n]);
      muscle.activation = shade ** 2;
      const step = Math.round(Math.min(shade, 1) * (this.colors.length - 1));
      muscle.material.color.copy(this.colors[step]);
    });
    this.markers.forEach((marker, n) => {
      const place = markers.slice(3 * n, 3 * n + 3);
      marker.position.set(...place.map(now));
      marker.visible = now(place[1].map((height) => Number(height === 0))) === 0; // not in a gap
    });
    this.arrows.forEach((arrow, side) => {
      const [force, centre] = [forces, centres].map((all) => all.slice(3 * side, 3 * side + 3));
      // Weighted by the load, since a foot in the air has no centre of pressure.
      const weighted = centre.map((curve) => now(curve.map((value, n) => value * force[1][n])));
      arrow.point(
        new THREE.Vector3(...weighted).divideScalar(now(force[1]) || 1),
        new THREE.Vector3(...force.map(now)).multiplyScalar(this.style.arrowMPerBw),
      );
    });
  }

  /** Lights up the muscle or gear of this name, and returns what to say of it. */
  describe(name) {
    for (const part of [...this.muscles, ...this.gear]) {
      part.material.emissive.set(part.name === name ? HIGHLIGHT : "black");
    }
    const muscle = this.muscles.find((each) => each.name === name);
    if (!muscle) return this.gear.some((each) => each.name === name) ? name : "";
    return `${this.shape.names[name]} (${name}): activation ${muscle.activation.toFixed(2)}`;
  }

  set seeThrough(transparent) {
    for (const { material } of this.flesh) {
      if (material.transparent !== transparent) material.needsUpdate = true;
      Object.assign(material, { transparent, opacity: transparent ? 0.3 : 1 });
    }
  }

  dispose() {
    this.traverse(({ geometry, material }) => {
      geometry?.dispose();
      material?.dispose();
    });
  }
}

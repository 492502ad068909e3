// The ground of a walk that is not on a treadmill, from the data of walks.py.

const TERRAIN_COLORS = { low: "#8f9aa8", high: "#eef1f5" };

/** The body stays at the origin, and this moves under it. */
class Terrain extends THREE.Mesh {
  static async decode(data) {
    return new Terrain(data, await decodeDifferences(data.heights));
  }

  constructor({ cornerM, spacingM, stepM, along, hillsM, shadeM, pathM }, differences) {
    const across = differences.length / along;
    const geometry = new THREE.PlaneGeometry(1, 1, along - 1, across - 1);
    super(geometry, new THREE.MeshPhongMaterial({ vertexColors: true, shininess: 0 }));
    const { position } = geometry.attributes;
    const colors = position.clone();
    const [low, high] = Object.values(TERRAIN_COLORS).map((color) => new THREE.Color(color));
    let heightM = 0;
    differences.forEach((difference, n) => {
      const [i, j] = [n % along, Math.floor(n / along)];
      heightM = (i ? heightM : 0) + stepM * difference;
      const [x, z] = [cornerM[0] + i * spacingM, cornerM[1] + j * spacingM];
      position.setXYZ(n, x, heightM, z);
      // Bumps are shaded by their height, and a square metre's tint shows travel where there are none.
      const share = 0.5 + (heightM - hillsM[i]) / shadeM + 0.06 * ((Math.floor(x) + Math.floor(z)) & 1);
      colors.setXYZ(n, ...low.clone().lerp(high, share));
    });
    geometry.setAttribute("color", colors).computeVertexNormals();
    Object.assign(this, { pathM, receiveShadow: true, frustumCulled: false });
  }

  follow(cycles) {
    this.position.set(...this.pathM.map((curve) => -valueAt(curve, cycles)));
  }

  dispose() {
    this.geometry.dispose();
    this.material.dispose();
  }
}

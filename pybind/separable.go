package main

import (
	"gofilters/gofilters"
	"gofilters/gofilters/array"
	"gofilters/gofilters/fault"
	"gofilters/gofilters/plan"
	"gofilters/pybind/internal/wire"
)

func init() {
	handlers["gaussian_filter"] = newUnaryHandler("input", readGaussian, gofilters.GaussianFilter)
	handlers["gaussian_filter1d"] = newUnaryHandler("input", readGaussian1D, gofilters.GaussianFilter)
	handlers["gaussian_laplace"] = newUnaryHandler("input", readGaussianKernel, gofilters.GaussianLaplace)
	handlers["gaussian_gradient_magnitude"] = newUnaryHandler(
		"input", readGaussianKernel, gofilters.GaussianGradientMagnitude)
	handlers["discrete_gaussian"] = newUnaryHandler("input", readDiscreteGaussian, gofilters.DiscreteGaussian)
	handlers["uniform_filter"] = newUnaryHandler("input", readUniform, gofilters.UniformFilter)
	handlers["uniform_filter1d"] = newUnaryHandler("input", readUniform1D, gofilters.UniformFilter)
	handlers["correlate1d"] = newUnaryHandler("input", readKernel, gofilters.Correlate1D)
	handlers["convolve1d"] = newUnaryHandler("input", readKernel, gofilters.Convolve1D)
	handlers["laplace"] = newUnaryHandler("input", readLaplacian, gofilters.LaplaceWithSpacing)
	handlers["sobel"] = newDifferenceHandler(gofilters.Sobel)
	handlers["prewitt"] = newDifferenceHandler(gofilters.Prewitt)
}

func newDifferenceHandler(apply func(b plan.Backend, dst, src array.View, axis int, d plan.Domain) error) handler {
	return func(c *call) (any, error) {
		src, dst, domain, axis := c.readInput("input"), c.readOutput(), c.readDomain(), c.readAxis()
		return nil, c.run(func(b plan.Backend) error { return apply(b, *dst, *src, axis, domain) })
	}
}

func readOmitNaN(c *call) bool { return c.ReadChoice("nan_policy", "propagate", "omit") == 1 }

func readGaussian(c *call) plan.Gaussian { return readGaussianOptions(c, c.readDomain(), true) }

func readGaussian1D(c *call) plan.Gaussian { return readGaussianOptions(c, c.readDomain1D(), true) }

// readGaussianKernel reads the options of a function that chooses the derivative orders itself.
func readGaussianKernel(c *call) plan.Gaussian { return readGaussianOptions(c, c.readDomain(), false) }

// readGaussianOptions reads sigma, truncate, radius and spacing, and then if hasOrder is set, order and nan_policy.
func readGaussianOptions(c *call, domain plan.Domain, hasOrder bool) plan.Gaussian {
	options := plan.Gaussian{
		Domain:   domain,
		Sigma:    c.readPerAxis("sigma", wire.Float),
		Truncate: new(c.ReadScalar("truncate", wire.Float)),
		Radius:   c.readPerAxis("radius", wire.OptionalInt),
		Spacing:  c.readSpacing(),
	}
	if hasOrder {
		options.Order, options.OmitNaN = c.readPerAxis("order", wire.Int), readOmitNaN(c)
	}
	return options
}

func readDiscreteGaussian(c *call) plan.DiscreteGaussian {
	return plan.DiscreteGaussian{
		Domain:    c.readDomain(),
		Variance:  c.readPerAxis("variance", wire.Float),
		Order:     c.readPerAxis("order", wire.Int),
		Spacing:   c.readSpacing(),
		MaxError:  c.readPerAxis("max_error", wire.Float),
		MaxRadius: c.ReadScalar("max_radius", wire.OptionalInt),
	}
}

func readLaplacian(c *call) plan.Laplacian {
	return plan.Laplacian{Domain: c.readDomain(), Spacing: c.readSpacing()}
}

func readUniform(c *call) plan.Uniform {
	return plan.Uniform{
		Domain:  c.readDomain(),
		Size:    c.readPerAxis("size", wire.Int),
		Origin:  c.readPerAxis("origin", wire.Int),
		OmitNaN: readOmitNaN(c),
	}
}

func readUniform1D(c *call) plan.Uniform {
	domain, size := c.readDomain1D(), c.ReadScalar("size", wire.Int)
	if size == 0 { // plan.Uniform would skip the only axis
		c.SetError(fault.Value.Errorf("size must be at least 1, got 0"))
	}
	origin := c.ReadScalar("origin", wire.Int)
	return plan.Uniform{Domain: domain, Size: plan.All(size), Origin: plan.All(origin), OmitNaN: readOmitNaN(c)}
}

func readKernel(c *call) plan.Kernel {
	kernel := plan.Kernel{
		Axis:   c.readAxis(),
		Mode:   c.readMode(),
		Cval:   c.ReadScalar("cval", wire.Complex),
		Origin: c.ReadScalar("origin", wire.Int),
	}
	if !c.ReadScalar("is_complex", wire.Bool) {
		kernel.Weights = c.ReadRemaining("weights", wire.Float)
		return kernel
	}
	for _, weight := range c.ReadRemaining("weights", wire.Complex) {
		kernel.Weights, kernel.Imaginary = append(kernel.Weights, real(weight)), append(kernel.Imaginary, imag(weight))
	}
	return kernel
}

//! Numpy arrays for Rust to write into. All of the crate's `unsafe` is here.

use std::ffi::c_int;
use std::marker::PhantomData;

use numpy::npyffi::{PY_ARRAY_API, npy_intp};
use numpy::{Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::encode::{Dtype, Observations};

/// An array that only its owner may write to, for as long as the owner holds it.
pub struct Out<T> {
    array: Py<PyArrayDyn<T>>,
    /// Keeps the elements alive and in place, whatever Python does to `array`.
    _base: Option<Py<PyAny>>,
    address: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element + Copy> Out<T> {
    /// An array with arbitrary contents. Unlike `PyArray::new`, it raises when memory runs out.
    pub fn new(py: Python, shape: &[usize]) -> PyResult<Self> {
        // SAFETY: `shape` has the layout of `npy_intp`s and is only read. The call steals the
        // dtype's reference, and returns a new C-contiguous array of `T`, or null with an error set.
        let array = unsafe {
            let (dims, dtype) = (shape.as_ptr() as *mut npy_intp, T::get_dtype(py).into_dtype_ptr());
            let array = PY_ARRAY_API.PyArray_Empty(py, shape.len() as c_int, dims, dtype, 0);
            Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked::<PyArrayDyn<T>>()
        };
        let (address, len) = (array.data() as usize, array.len());
        Ok(Self { array: array.unbind(), _base: None, address, len, element: PhantomData })
    }

    /// An array to write again after Python has had it. Python gets a view, which cannot be resized.
    pub fn reusable(py: Python, shape: &[usize]) -> PyResult<Self> {
        let base = Self::new(py, shape)?;
        let array = base.array.bind(py).call_method0("view")?.cast_into()?.unbind();
        Ok(Self { array, _base: Some(base.array.into_any()), ..base })
    }

    /// The array, for Python.
    pub fn share(&self, py: Python) -> Py<PyAny> {
        self.array.clone_ref(py).into_any()
    }

    /// The elements.
    pub fn slice(&mut self) -> &mut [T] {
        // SAFETY: `self` keeps the allocation alive, and `&mut self` makes this Rust's only slice
        // of it. Python has not seen the array yet or, with `copy=False`, has agreed to leave it
        // alone during a step.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut T, self.len) }
    }
}

impl Out<bool> {
    /// The elements as bytes, to be set to 0 or 1.
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: as in `slice`. A numpy bool is one byte.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut u8, self.len) }
    }
}

/// Observations of either dtype.
pub enum ObsOut {
    Uint8(Out<u8>),
    Float32(Out<f32>),
}

impl ObsOut {
    pub fn new(py: Python, dtype: Dtype, rows: usize, [planes, height, width]: [usize; 3], reusable: bool) -> PyResult<Self> {
        let shape = [rows, planes, height, width];
        Ok(match dtype {
            Dtype::Uint8 => Self::Uint8(allocate(py, &shape, reusable)?),
            Dtype::Float32 => Self::Float32(allocate(py, &shape, reusable)?),
        })
    }

    pub fn share(&self, py: Python) -> Py<PyAny> {
        match self {
            Self::Uint8(out) => out.share(py),
            Self::Float32(out) => out.share(py),
        }
    }

    pub fn slice(&mut self) -> Observations<'_> {
        match self {
            Self::Uint8(out) => Observations::Uint8(out.slice()),
            Self::Float32(out) => Observations::Float32(out.slice()),
        }
    }
}

/// A new array, [`Out::reusable`] or not.
pub fn allocate<T: Element + Copy>(py: Python, shape: &[usize], reusable: bool) -> PyResult<Out<T>> {
    if reusable { Out::reusable(py, shape) } else { Out::new(py, shape) }
}

impl FromPyObject<'_, '_> for Dtype {
    type Error = PyErr;

    fn extract(name: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(if name.extract::<&str>()? == "uint8" { Self::Uint8 } else { Self::Float32 })
    }
}
